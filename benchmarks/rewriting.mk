# What rewriting costs, and what an overlay loses. For a whole table: make bench-rewriting TABLE=path/to/phrase-table.gz

.PHONY: bench-rewriting bench-overlay

bench-rewriting: | $(VENV)/installed
	python -m benchmarks.rewriting_speed build/rewriting-speed $(if $(TABLE),--table $(TABLE) --tries 1)

bench-overlay: | $(VENV)/installed
	rm -rf build/overlay
	python -m benchmarks.rewriting_overlay build/overlay
