# The figures in docs/learning.md. For some of them: make bench-learning PARTS="sense_errors costs"

.PHONY: bench-learning

bench-learning: | $(VENV)/installed-dev
	python -m benchmarks.learning build/learning $(if $(PARTS),--parts $(PARTS))
