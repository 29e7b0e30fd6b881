# mtconn-translate against Moses's own scripts. For another English-French system: make bench-translating SYSTEM=path/to/folder

.PHONY: bench-translating

bench-translating: | $(VENV)/installed
	python -m benchmarks.translating build/translating $(if $(SYSTEM),--system $(SYSTEM))
