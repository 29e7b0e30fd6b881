# The figures of the sense classifiers. Reports go to build/reports.
PAPER_FEATURES = connective,clause-edges,punctuation,syntax,wordnet,temporal
GUM_REPORTS = pt-folds pt-paper pt-full-folds pt-oracle pt-plus-folds pt-dev pt-taught-dev treebank-test treebank-ted

.PHONY: bench-classifiers

bench-classifiers: $(addprefix $(REPORTS)/, $(GUM_REPORTS) eu-folds) $(GUM)
	python -m benchmarks.everyday $(GUM)

$(addprefix $(REPORTS)/, $(GUM_REPORTS)): $(GUM) $(TED_MDB) build/labels/meanwhile.tsv
$(REPORTS)/pt-plus-folds: build/translations/gum.fr
$(REPORTS)/pt-taught-dev: build/labels/teacher-pt.tsv
$(REPORTS)/eu-folds: build/labels/europarl.tsv build/labels/news.tsv

five-folds = mtconn-train $(GUM_TRAINING) --folds 5
report-pt-folds = $(five-folds) --recipe pt
report-pt-paper = $(report-pt-folds) --features $(PAPER_FEATURES)
report-pt-full-folds = $(five-folds) --recipe pt-full
report-pt-oracle = $(report-pt-full-folds) --oracle
report-pt-plus-folds = $(five-folds) --recipe pt-plus --translations build/translations/gum.fr
report-pt-dev = mtconn-train $(GUM_TRAINING) --recipe pt --on dev
report-pt-taught-dev = $(report-pt-dev) --extra build/labels/teacher-pt.tsv
report-treebank-test = for model in pt pt-full pdtb100; do mtconn-train $(GUM) --format gum --score $$model; done
report-treebank-ted = for model in pt pt-full pdtb100; do \
	mtconn-train $(TED_MDB)/ann --format pdtb3 --text $(TED_MDB)/raw --score $$model; done
report-eu-folds = mtconn-train build/labels/europarl.tsv --extra build/labels/news.tsv
