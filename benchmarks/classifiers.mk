# The figures in docs/models.md. Reports go to build/reports.

PAPER_FEATURES = connective,clause-edges,punctuation,syntax,wordnet,temporal
LINEAR_REPORTS = pt-linear pt-separate pt-paper pt-oracle pt-full pt-plus pt-genres
EU_REPORTS = eu-linear eu-shared eu-paper
DEV_REPORTS = pt-linear-dev pdtb100-linear-dev pdtb100-taught-dev
SPLIT_REPORTS = treebank-dev treebank-test treebank-ted

.PHONY: bench-classifiers bench-encoders
bench-classifiers: $(addprefix $(REPORTS)/, $(SPLIT_REPORTS) $(LINEAR_REPORTS) $(EU_REPORTS) $(DEV_REPORTS))

bench-encoders: $(addprefix $(REPORTS)/, encoders-dev encoders-test)

$(addprefix $(REPORTS)/, $(SPLIT_REPORTS)): $(GUM) $(TED_MDB)
$(REPORTS)/treebank-dev: build/networks/pdtb100.mtconn
report-treebank-dev = python -m benchmarks.treebank dev $(GUM) $(TED_MDB) pt build/networks/pdtb100.mtconn
report-treebank-test = python -m benchmarks.treebank test $(GUM) $(TED_MDB) pt pt-full pdtb100
report-treebank-ted = python -m benchmarks.treebank ted $(GUM) $(TED_MDB) pt pt-full pdtb100

ROBERTA = build/teacher/roberta/pt.mtconn build/teacher/roberta/pdtb100.mtconn
$(addprefix $(REPORTS)/, encoders-dev encoders-test): $(ROBERTA)
report-encoders-dev = python -m benchmarks.treebank dev $(GUM) $(TED_MDB) $(ROBERTA)
report-encoders-test = python -m benchmarks.treebank test $(GUM) $(TED_MDB) $(ROBERTA)

$(addprefix $(REPORTS)/, $(DEV_REPORTS)): $(GUM) build/labels/teacher.tsv
report-pt-linear-dev = mtconn-train $(GUM) --format gum --recipe pt --on dev
report-pdtb100-linear-dev = mtconn-train $(GUM) --format gum --recipe pdtb100 --on dev
report-pdtb100-taught-dev = $(report-pdtb100-linear-dev) --extra build/labels/teacher.tsv

$(addprefix $(REPORTS)/, $(LINEAR_REPORTS)): $(GUM) build/labels/meanwhile.tsv
$(REPORTS)/pt-plus: build/translations/gum.fr
five-folds = mtconn-train $(GUM_TRAINING) --folds 5
report-pt-linear = $(five-folds) --recipe pt
report-pt-separate = $(report-pt-linear) --design separate
report-pt-paper = $(report-pt-linear) --features $(PAPER_FEATURES)
report-pt-full = $(five-folds) --recipe pt-full
report-pt-oracle = $(report-pt-full) --oracle
report-pt-plus = $(five-folds) --recipe pt-plus --translations build/translations/gum.fr --ablate
report-pt-genres = mtconn-train $(GUM_TRAINING) --recipe pt --by-genre

$(addprefix $(REPORTS)/, $(EU_REPORTS)): build/labels/europarl.tsv build/labels/news.tsv
report-eu-linear = mtconn-train build/labels/europarl.tsv --extra build/labels/news.tsv
report-eu-shared = $(report-eu-linear) --design shared
report-eu-paper = $(report-eu-linear) --features $(PAPER_FEATURES)
