# The figures in docs/corpora.md.

.PHONY: bench-spotting

bench-spotting: | $(VENV)/installed
	python -m benchmarks.spotting build/spotting
