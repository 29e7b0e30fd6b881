# The figures in docs/rewriting.md. For a whole table: make bench-rewriting TABLE=path/to/phrase-table.gz

.PHONY: bench-rewriting

bench-rewriting: | $(VENV)/installed
	python -m benchmarks.rewriting_speed build/rewriting-speed $(if $(TABLE),--table $(TABLE) --tries 1)
