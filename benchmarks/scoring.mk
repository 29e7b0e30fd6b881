# The figures in docs/results.md.

.PHONY: bench-scoring

bench-scoring: | $(VENV)/installed
	python -m benchmarks.scoring_cost build/scoring
