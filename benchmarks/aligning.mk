.PHONY: bench-aligning

bench-aligning: | $(VENV)/installed
	python -m benchmarks.aligning
