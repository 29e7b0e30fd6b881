# The figures in docs/results.md. For one table: make bench-learning PARTS=word_match

.PHONY: bench-learning

bench-learning: | $(VENV)/installed-dev
	python -m benchmarks.learning build/learning $(if $(PARTS),--parts $(PARTS))
