# The figures in docs/results.md. Reports go to standard output, or to build/reports.

REPORTS = build/reports

.PHONY: bench bench-judged experiment experiment-de

bench: | $(VENV)/installed-dev
	python -m benchmarks.speed build/speed $(if $(PARTS),--parts $(PARTS)) $(if $(SYSTEM),--system $(SYSTEM))

# Needs MOSES_ROOT and the judge extra. AGAINST names a git revision to compare with.
bench-judged: | $(VENV)/installed-dev
	python -m benchmarks.judged $(if $(METHODS),--methods $(METHODS)) $(if $(TARGETS),--targets $(TARGETS)) \
		$(if $(SET),--set $(SET)) $(if $(AGAINST),--against $(AGAINST))

experiment: | $(VENV)/installed-dev
	mtconn-experiment examples/europarl.toml

experiment-de: | $(VENV)/installed-dev
	mtconn-experiment examples/german.toml

$(REPORTS)/%: | $(VENV)/installed-dev
	mkdir -p $(@D) && $(report-$*) > $@
