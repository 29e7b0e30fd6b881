# How `zh` and its encoder are built, with no Chinese annotation.

TED_CDB = build/data/TED_CDB_Data
TED_CDB_GOLD = $(TED_CDB)/Ann/tokens --text $(TED_CDB)/raw/tokens --splits $(DATA)/en-zh/tedcdb.splits.tsv
ZH_CORPORA = wmt newscomm un tico19 ted_eval ted_sample
ZH_TEXT = build/data/zh-corpus.en.gz build/data/zh-corpus.zh.gz
ZH_TOKENS = build/projection/zh-tokens.en.gz build/projection/zh-tokens.zh.gz
ZH_LINKS = build/projection/zh-links.gz
ZH_PROJECTION = build/projection/zh.jsonl.gz
# Chosen on TED-CDB's dev split, which seldom counts the translations of these adverbs as connectives.
ZH_SKIPPED = "also,in fact,indeed,later"
ZH_SKIP = --skip $(ZH_SKIPPED)
ZH_LEARNING = $(ZH_SKIP) --features adjacent-marks
# What one core can train in under ten minutes.
ZH_ENCODER = --encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 \
	--layers 6 --frozen-layers 1 --epochs 1 --learning-rate 0.0002 --most-uses 100

# A labeller of its own, so that a new `pdtb100` changes neither `zh` nor its figures.
ENGLISH_LABELLER = build/projection/english.mtconn
ENGLISH_FEATURES = connective,clause-edges,punctuation,temporal,neighbours,word-classes,shape,cues,clause-words

# Only this recipe needs sil-thot, so it is installed outside the virtual environment. It has no build for Linux on Arm.
THOT = build/projection/sil-thot

.PHONY: model-zh model-zh-encoder
model-zh: $(ZH_PROJECTION)
	python -m recipes.zh $< $(ZH_SKIPPED) $(MODELS)/zh.mtconn

model-zh-encoder: build/projection/zh-encoder.mtconn

build/projection/zh-encoder.mtconn: $(ZH_PROJECTION) $(GUM)
	mtconn-project train $< $(ZH_LEARNING) $(ZH_ENCODER) --english $(GUM) -o $@

build/projection/zh-taught.mtconn: $(ZH_PROJECTION) build/projection/zh-encoder.mtconn
	mtconn-project train $< $(ZH_SKIP) --teacher build/projection/zh-encoder.mtconn -o $@

$(ZH_PROJECTION): $(ZH_TOKENS) $(ZH_LINKS) $(ENGLISH_LABELLER)
	mtconn-project label $(ZH_TOKENS) --alignment $(ZH_LINKS) --model $(ENGLISH_LABELLER) -o $@

$(ZH_TOKENS) $(ZH_LINKS) &: $(ZH_TEXT) | $(THOT) $(VENV)/installed-dev
	PYTHONPATH=$(THOT) python -m recipes.zh_links $(ZH_TEXT) $(ZH_TOKENS) $(ZH_LINKS)

$(THOT): | $(VENV)/installed
	python -m pip install --quiet --disable-pip-version-check --no-deps --target $@ sil-thot==3.5.4

$(ENGLISH_LABELLER): $(GUM)
	mkdir -p $(@D) && mtconn-train $< --format gum --recipe pdtb100 --features $(ENGLISH_FEATURES) --no-report -o $@

build/data/zh-corpus.%.gz:
	mkdir -p $(@D) && cat $(ZH_CORPORA:%=$(DATA)/en-zh/%.$*.gz) > $@

$(TED_CDB):
	mkdir -p build/data && tar xf $(DATA)/en-zh/tedcdb.tar.gz -C build/data
