# The figures of docs/projection.md.

ZH_EVALUATE = mtconn-project evaluate build/projection/zh.jsonl.gz $(TED_CDB_GOLD) $(ZH_SKIP)

.PHONY: bench-projection
bench-projection: $(addprefix $(REPORTS)/, zh zh-test zh-paper zh-rich-test zh-study fr-study)

$(addprefix $(REPORTS)/, zh zh-test zh-paper zh-rich-test zh-study): build/projection/zh.jsonl.gz $(TED_CDB)
report-zh = $(ZH_EVALUATE)
report-zh-test = $(ZH_EVALUATE) --on test
report-zh-paper = $(ZH_EVALUATE) --paper-features --ablate
report-zh-rich-test = $(ZH_EVALUATE) --on test --features connective,adjacent-marks,mark-distances,neighbours,punctuation
report-zh-study = python -m benchmarks.chinese_originals build/projection/zh.jsonl.gz | mtconn-project study - $(TED_CDB_GOLD)
report-fr-study = mtconn-project label --raw --language fr $(addprefix $(DATA)/en-fr/europarl-test., en.gz fr.gz) \
	| mtconn-project study -
