# How each shipped model is built from the corpora under $(MTCONN_DATA). `make models` rebuilds them all.

DATA = $(MTCONN_DATA)/data
MODELS = mtconn/data/models
GUM = build/data/gum
TED_MDB = build/data/ted-mdb/English
GUM_TRAINING = $(GUM) --format gum --extra build/labels/meanwhile.tsv

.PHONY: models model-pt model-pt-full model-pt-plus model-pdtb100 lexicon-fr lexicon-de
models: model-eu model-pt model-pt-full model-pt-plus model-pdtb100 model-zh

model-pt model-pt-full: model-%: $(GUM) build/labels/meanwhile.tsv | $(VENV)/installed-dev
	mtconn-train $(GUM_TRAINING) --recipe $* --no-report -o $(MODELS)/$*.mtconn

model-pt-plus: build/translations/gum.fr
	mtconn-train $(GUM_TRAINING) --recipe pt-plus --translations $< --no-report -o $(MODELS)/pt-plus.mtconn

model-pdtb100: $(GUM)
	mtconn-train $< --format gum --recipe pdtb100 --no-report -o $(MODELS)/pdtb100.mtconn

build/data/europarl.%.gz:
	mkdir -p $(@D) && cat $(DATA)/en-fr/europarl-20*.$*.gz > $@

# Recounts a lexicon's translations, and shows what it does not cover.
lexicon-fr: build/data/europarl.en.gz build/data/europarl.fr.gz
lexicon-de: build/data/de-corpus.en.gz build/data/de-corpus.de.gz
lexicon-fr lexicon-de: lexicon-%: | $(VENV)/installed
	mtconn-spot --raw $^ --target $* -o /dev/null --counted-lexicon build/$*.tsv
	mv build/$*.tsv mtconn/data/lexicons/

build/data/de-corpus.%.gz:
	mkdir -p $(@D) && cat $(DATA)/en-de/europarl-comtrans.$*.gz $(DATA)/en-de/newstest201[5-9].$*.gz > $@

$(GUM): | $(VENV)/installed
	mkdir -p build/data && tar xf $(DATA)/senses/gum-gdtb-v11.tar.xz -C build/data

# One talk has its relations in two files, over the same text.
$(TED_MDB):
	mkdir -p build/data && tar xf $(DATA)/senses/ted-mdb-en-de.tar.xz -C build/data
	cd $@/ann/01 && (echo; cat talk_2150_en_intra.txt) >> talk_2150_en_inter.txt && rm talk_2150_en_intra.txt

# Thresholds and translations need MOSES_ROOT, and the baseline system of `make experiment`.
BASELINE = build/europarl/decode-baseline/moses.ini
FULL_TABLES = build/europarl/train-baseline/model/moses.ini

$(BASELINE):
	$(MAKE) experiment

build/translations/gum.fr: $(GUM) build/labels/meanwhile.tsv | $(BASELINE)
	mtconn-train $(GUM_TRAINING) --recipe pt-plus --write-sentences build/translations/gum.en
	python -m recipes.translate build/translations/gum.en $@ $(FULL_TABLES) $(BASELINE)

# GDTB has no "meanwhile". So few spotted uses teach its senses without making the model sure of them.
build/labels/meanwhile.tsv: build/labels/europarl.tsv
	awk -F '\t' 'NR <= 2 || (tolower($$4) == "meanwhile" && $$2 && ++n <= 20)' $< | sed 's/\tTEMPORAL\t/\tSYNCHRONY\t/' > $@
