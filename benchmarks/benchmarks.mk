# The figures in docs/results.md. Reports go to standard output, or to build/reports.

REPORTS = build/reports

.PHONY: bench bench-moses experiment experiment-de

bench: | $(VENV)/installed-dev
	python -m benchmarks.speed build/speed $(if $(PARTS),--parts $(PARTS)) $(if $(SYSTEM),--system $(SYSTEM))

bench-moses: | $(VENV)/installed
	python -m benchmarks.main_job build/learning $(METHODS)

experiment: | $(VENV)/installed-dev
	mtconn-experiment examples/europarl.toml
	python -m benchmarks.experiment_errors build/europarl

experiment-de: | $(VENV)/installed-dev
	mtconn-experiment examples/german.toml

$(REPORTS)/%: | $(VENV)/installed-dev
	mkdir -p $(@D) && $(report-$*) > $@
