PYTHON ?= python3
VENV ?= .venv
export MTCONN_DATA ?= $(abspath ../shared)
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test test-slow test-lowest lint wheel-check clean
.DELETE_ON_ERROR:
# Through env, so that every version of make finds commands on the PATH above.
SHELL := env sh

demo: $(VENV)/installed
	@sh examples/demo/run.sh build/demo

test: $(VENV)/installed-dev
	pytest -n auto -m "not slow"

test-slow: $(VENV)/installed-dev
	pytest -n auto -m slow

lint: $(VENV)/installed-dev
	ruff check .
	ruff format --check .
	mypy
	lint-imports

wheel-check: $(VENV)/installed
	sh tests/check_install.sh

test-lowest:
	PYTHON=$(PYTHON) sh tests/check_lowest.sh

clean:
	rm -rf build

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

include recipes/models.mk $(filter-out recipes/models.mk,$(wildcard recipes/*.mk benchmarks/*.mk))
