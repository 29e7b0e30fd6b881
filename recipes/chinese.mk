# How `zh` is built, with no Chinese annotation.

TED_CDB = build/data/TED_CDB_Data
TED_CDB_GOLD = $(TED_CDB)/Ann/tokens --text $(TED_CDB)/raw/tokens --splits $(DATA)/en-zh/tedcdb.splits.tsv
ZH_CORPORA = wmt newscomm un tico19 ted_eval ted_sample
# Chosen on TED-CDB's dev split, which seldom counts the translations of these adverbs as connectives.
ZH_SKIP = --skip "also,in fact,indeed,later"

.PHONY: model-zh
model-zh: build/projection/zh.jsonl.gz
	mtconn-project train $< $(ZH_SKIP) -o $(MODELS)/zh.mtconn

build/data/zh-corpus.%.gz:
	mkdir -p $(@D) && cat $(ZH_CORPORA:%=$(DATA)/en-zh/%.$*.gz) > $@

$(TED_CDB):
	mkdir -p build/data && tar xf $(DATA)/en-zh/tedcdb.tar.gz -C build/data

build/projection/zh.jsonl.gz: build/data/zh-corpus.en.gz build/data/zh-corpus.zh.gz | $(VENV)/installed-dev
	mtconn-project label --raw $^ -o $@
