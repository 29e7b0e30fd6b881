# The scores of the Chinese model, and the tables of the 2014 paper.

# The paper's tables are measured on the paper's harvest.
PAPER_PROJECTION = build/projection/zh-paper.jsonl.gz
PAPER_EVALUATE = mtconn-project evaluate $(PAPER_PROJECTION) $(TED_CDB_GOLD) $(ZH_SKIP)
score-zh = for split in dev test; do mtconn-project score $(1) $(TED_CDB_GOLD) --on $$split || exit; done

.PHONY: bench-projection bench-projection-encoder bench-projection-paper
bench-projection: $(addprefix $(REPORTS)/, zh zh-words zh-systems zh-paper-harvest)
bench-projection-encoder: $(addprefix $(REPORTS)/, zh-encoder zh-taught)
bench-projection-paper: $(addprefix $(REPORTS)/, zh-paper zh-paper-light zh-study fr-study)

$(PAPER_PROJECTION): $(ZH_TEXT) $(ENGLISH_LABELLER) | $(VENV)/installed-dev
	mtconn-project label --raw $(ZH_TEXT) --model $(ENGLISH_LABELLER) --paper-harvest -o $@

build/projection/zh-words.mtconn: $(ZH_PROJECTION)
	mtconn-project train $< $(ZH_SKIP) --features connective -o $@

$(REPORTS)/zh: $(TED_CDB) $(MODELS)/zh.mtconn
report-zh = $(call score-zh,zh)

$(addprefix $(REPORTS)/, zh-words zh-encoder zh-taught): $(REPORTS)/%: build/projection/%.mtconn $(TED_CDB)
report-zh-words = $(call score-zh,build/projection/zh-words.mtconn)
report-zh-encoder = $(call score-zh,build/projection/zh-encoder.mtconn)
report-zh-taught = $(call score-zh,build/projection/zh-taught.mtconn)

$(REPORTS)/zh-systems: $(ZH_PROJECTION) $(TED_CDB)
report-zh-systems = mtconn-project evaluate $(ZH_PROJECTION) $(TED_CDB_GOLD) $(ZH_LEARNING) --on test

$(addprefix $(REPORTS)/, zh-paper-harvest zh-paper zh-paper-light zh-study): $(PAPER_PROJECTION) $(TED_CDB)
report-zh-paper-harvest = for split in dev test; do $(PAPER_EVALUATE) --on $$split || exit; done
report-zh-paper = $(PAPER_EVALUATE) --paper-features --ablate
report-zh-paper-light = $(PAPER_EVALUATE)
report-zh-study = python -m benchmarks.chinese_originals $(PAPER_PROJECTION) | mtconn-project study - $(TED_CDB_GOLD)

$(REPORTS)/fr-study: $(ENGLISH_LABELLER)
report-fr-study = mtconn-project label --raw --language fr --model $(ENGLISH_LABELLER) \
	$(addprefix $(DATA)/en-fr/europarl-test., en.gz fr.gz) | mtconn-project study -
