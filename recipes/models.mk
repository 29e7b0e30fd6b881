# How each shipped model is built from the corpora under $(MTCONN_DATA). `make models` rebuilds them all.

DATA = $(MTCONN_DATA)/data
MODELS = mtconn/data/models
GUM = build/data/gum
TED_MDB = build/data/ted-mdb/English
GUM_TRAINING = $(GUM) --format gum --extra build/labels/meanwhile.tsv
# How many sentences the teacher labels. One core reads about 11 a second.
TEACHER_SENTENCES = 2500

.PHONY: models model-pt model-pt-full model-pt-plus model-pdtb100 teacher word-classes lexicon-fr lexicon-de
models: model-eu model-pt model-pt-full model-pt-plus model-pdtb100 model-zh

model-pt: build/networks/pt.mtconn
	cp $< $(MODELS)/pt.mtconn

# For these words the network was no better on the dev split than the linear model.
model-pdtb100: $(GUM) build/labels/teacher.tsv
	mtconn-train $< --format gum --recipe pdtb100 --extra build/labels/teacher.tsv --no-report -o $(MODELS)/pdtb100.mtconn

build/networks/%.mtconn: $(GUM) build/labels/meanwhile.tsv build/labels/automatic.jsonl.gz build/eu-start.npz
	mkdir -p $(@D) && python -m recipes.students $* $^ $@

build/labels/teacher.tsv: build/labels/automatic.jsonl.gz
	python -m recipes.extra_labels $< $@

model-pt-full: $(GUM) build/labels/meanwhile.tsv | $(VENV)/installed-dev
	mtconn-train $(GUM_TRAINING) --recipe pt-full --no-report -o $(MODELS)/pt-full.mtconn

model-pt-plus: build/translations/gum.fr
	mtconn-train $(GUM_TRAINING) --recipe pt-plus --translations $< --no-report -o $(MODELS)/pt-plus.mtconn

teacher: build/teacher/roberta/pt.mtconn

# Needs the encoder extra, and downloads the pretrained model. One run writes both files.
build/teacher/%/pt.mtconn build/teacher/%/pdtb100.mtconn: $(GUM) | $(VENV)/installed-dev
	python -m recipes.teacher $(GUM) $* $(@D)

build/data/unlabelled.tsv: $(GUM) $(TED_MDB)
	python -m recipes.unlabelled $(DATA) $(GUM) $(TED_MDB)/raw $@

build/labels/automatic.jsonl.gz: build/data/unlabelled.tsv build/teacher/roberta/pt.mtconn
	mkdir -p $(@D) && python -m recipes.teacher_labels $(GUM) $< build/teacher/roberta $(TEACHER_SENTENCES) $@

# Stored models depend on the shipped table, so a new one is never written over it.
word-classes: build/word-classes.json

build/word-classes.json: | $(VENV)/installed-dev
	mkdir -p $(@D) && python -m recipes.word_classes $@ $(patsubst %,$(DATA)/%.en.gz,en-fr/europarl-2010 en-zh/wmt en-zh/newscomm)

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
