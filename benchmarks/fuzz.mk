.PHONY: fuzz

fuzz: | $(VENV)/installed-dev
	MTCONN_FUZZ_EXAMPLES=50000 pytest tests/test_fuzz.py
