PYTHON ?= python3
VENV ?= .venv
export MTCONN_DATA ?= $(abspath ../shared)
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test lint wheel-check bench bench-moses bench-classifiers bench-projection experiment clean
.DELETE_ON_ERROR:

demo: $(VENV)/installed
	@sh examples/demo/run.sh build/demo

test: $(VENV)/installed-dev
	$(VENV)/bin/pytest

lint: $(VENV)/installed-dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

wheel-check: $(VENV)/installed
	sh tests/check_install.sh

bench: $(VENV)/installed
	python -m benchmarks.speed build/speed

bench-moses: $(VENV)/installed
	python -m benchmarks.main_job build/main-job

experiment: $(VENV)/installed-dev
	$(VENV)/bin/mtconn-experiment examples/europarl.toml

clean:
	rm -rf build

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@

include recipes/models.mk
