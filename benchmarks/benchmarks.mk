# Every figure in docs/results.md. Reports go to standard output, or to build/reports.

REPORTS = build/reports
PAPER_FEATURES = connective,clause-edges,punctuation,syntax,wordnet,temporal

.PHONY: bench bench-moses experiment experiment-de bench-classifiers

bench: | $(VENV)/installed-dev
	python -m benchmarks.speed build/speed

bench-moses: | $(VENV)/installed
	python -m benchmarks.main_job build/main-job $(METHODS)

experiment: | $(VENV)/installed-dev
	mtconn-experiment examples/europarl.toml
	python -m benchmarks.experiment_errors build/europarl

experiment-de: | $(VENV)/installed-dev
	mtconn-experiment examples/german.toml

bench-classifiers: $(addprefix $(REPORTS)/, eu eu-shared eu-paper pt pt-separate pt-paper pt-oracle pt-full \
	pt-plus pt-ted pt-full-ted pdtb100 pdtb100-ted)

$(REPORTS)/%: | $(VENV)/installed-dev
	mkdir -p $(@D) && $(report-$*) > $@

$(addprefix $(REPORTS)/, eu eu-shared eu-paper): build/labels/europarl.tsv build/labels/news.tsv
report-eu = mtconn-train build/labels/europarl.tsv --extra build/labels/news.tsv
report-eu-shared = $(report-eu) --design shared
report-eu-paper = $(report-eu) --features $(PAPER_FEATURES)

$(addprefix $(REPORTS)/pt, -separate -paper -oracle -full -plus) $(REPORTS)/pt: $(GUM) build/labels/meanwhile.tsv
$(REPORTS)/pt-plus: build/translations/gum.fr
report-pt = mtconn-train $(GUM_TRAINING) --folds 5 --recipe pt
report-pt-separate = $(report-pt) --design separate
report-pt-paper = $(report-pt) --features $(PAPER_FEATURES)
report-pt-oracle = $(report-pt)-full --oracle
report-pt-full = $(report-pt)-full
report-pt-plus = $(report-pt)-plus --translations build/translations/gum.fr --ablate

$(addprefix $(REPORTS)/, pt-ted pt-full-ted pdtb100 pdtb100-ted): $(GUM) $(TED_MDB)
score-ted = mtconn-train $(TED_MDB)/ann --format pdtb3 --text $(TED_MDB)/raw --score
report-pt-ted = $(score-ted) pt
report-pt-full-ted = $(score-ted) pt-full
report-pdtb100 = mtconn-train $(GUM) --format gum --score pdtb100
report-pdtb100-ted = $(score-ted) pdtb100
