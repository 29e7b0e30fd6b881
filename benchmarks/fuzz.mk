.PHONY: fuzz

fuzz: | $(VENV)/installed-dev
	rm -rf build/fuzz
	python -m tests.fuzz build/fuzz
