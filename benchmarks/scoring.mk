# The figures in docs/results.md.

.PHONY: bench-checker bench-scoring

bench-checker: | $(VENV)/installed
	python -m benchmarks.checker

bench-scoring: | $(VENV)/installed
	python -m benchmarks.scoring_cost build/scoring
