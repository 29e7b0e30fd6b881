# How each shipped file is built from the corpora under $(MTCONN_DATA). `make models` rebuilds every model.
DATA = $(MTCONN_DATA)/data
MOSES_SYSTEM = $(DATA)/moses-en-fr
MODELS = mtconn/data/models
GUM = build/data/gum
TED_MDB = build/data/ted-mdb/English
GUM_TRAINING = $(GUM) --format gum --extra build/labels/meanwhile.tsv
TEACHER_TEXTS = $(patsubst %,$(DATA)/en-zh/%.en.gz,wmt newscomm ted_eval ted_sample) $(DATA)/en-de/newstest201[5-9].en.gz

.PHONY: models model-pt model-pt-full model-pt-plus model-pdtb100 word-classes lexicon-fr lexicon-de weights-fr weights-de

models: model-eu model-eu-wide model-pt model-pt-full model-pt-plus model-pdtb100 model-zh

model-pt: $(GUM) build/labels/meanwhile.tsv build/labels/teacher-pt.tsv build/labels/yet-another.tsv
	mtconn-train $(GUM_TRAINING) --extra build/labels/teacher-pt.tsv --extra build/labels/yet-another.tsv \
		--recipe pt --no-report -o $(MODELS)/pt.mtconn

# "Yet" that starts a sentence is nearly always a connective, so the exception needs examples in that place.
build/labels/yet-another.tsv: build/labels/teacher-pt.tsv
	awk -F '\t' -v OFS='\t' '/^(#|line\t)/; tolower($$4) == "yet" && $$5 ~ /^another / { $$3 = ""; print; print; $$4 = "Yet"; print; print }' $< > $@

model-pdtb100: $(GUM) build/labels/teacher-pdtb100.tsv
	mtconn-train $< --format gum --extra $(word 2,$^) --recipe pdtb100 --no-report -o $(MODELS)/pdtb100.mtconn

model-pt-full: $(GUM) build/labels/meanwhile.tsv | $(VENV)/installed-dev
	mtconn-train $(GUM_TRAINING) --recipe pt-full --no-report -o $(MODELS)/pt-full.mtconn

model-pt-plus: build/translations/gum.fr
	mtconn-train $(GUM_TRAINING) --recipe pt-plus --translations $< --no-report -o $(MODELS)/pt-plus.mtconn

# Needs the encoder extra, and downloads the pretrained model.
build/labels/teacher-pt.tsv build/labels/teacher-pdtb100.tsv &: $(GUM) $(TED_MDB) | $(VENV)/installed-dev
	mkdir -p build/labels && python -m recipes.teacher treebank $(GUM) $(TED_MDB)/raw build/labels $(TEACHER_TEXTS)

# Needs MOSES_ROOT. The system is truecased, so a line's first word is seldom known with its capital.
build/translations/gum.fr: $(GUM) build/labels/meanwhile.tsv
	mkdir -p $(@D) && mtconn-train $(GUM_TRAINING) --recipe pt-plus --write-sentences $(@D)/gum.en
	sed 's/^./\L&/' $(@D)/gum.en | (cd $(MOSES_SYSTEM) && $(MOSES_ROOT)/bin/moses -f moses.ini -v 0 -print-alignment-info) > $@

# GDTB has no "meanwhile". So few spotted uses teach its senses without making the model sure of them.
build/labels/meanwhile.tsv: build/labels/europarl.tsv
	awk -F '\t' 'NR <= 2 || (tolower($$4) == "meanwhile" && $$2 && ++n <= 20)' $< | sed 's/\tTEMPORAL\t/\tSYNCHRONY\t/' > $@

build/labels/europarl.tsv: build/data/europarl.en.gz build/data/europarl.fr.gz | $(VENV)/installed
	mkdir -p $(@D) && mtconn-spot --raw $^ -o $@

# Stored models depend on this table, so it must come out the same. The order of the texts settles ties.
word-classes: | $(VENV)/installed-dev
	python -m recipes.word_classes mtconn/data/word-classes.json \
		$(patsubst %,$(DATA)/%.en.gz,en-zh/wmt en-zh/newscomm en-zh/ted_sample en-fr/europarl-2009)

# Recounts a lexicon's translations, and shows what it does not cover.
lexicon-fr: build/data/europarl.en.gz build/data/europarl.fr.gz
lexicon-de weights-de: build/data/de-corpus.en.gz build/data/de-corpus.de.gz
lexicon-fr lexicon-de: lexicon-%: | $(VENV)/installed
	mtconn-spot --raw $^ --target $* -o /dev/null --counted-lexicon build/$*.tsv
	mv build/$*.tsv mtconn/data/lexicons/

# Sets a lexicon's weights from the corpus and the judged tuning set. Needs MOSES_ROOT and the judge extra.
weights-fr: build/data/europarl-2010-2011.en.gz build/data/europarl-2010-2011.fr.gz
weights-fr weights-de: weights-%: | $(VENV)/installed-dev
	python -m recipes.judged_weights $* $^

build/data/europarl.%.gz:
	mkdir -p $(@D) && cat $(DATA)/en-fr/europarl-20*.$*.gz > $@

build/data/de-corpus.%.gz:
	mkdir -p $(@D) && cat $(DATA)/en-de/europarl-comtrans.$*.gz $(DATA)/en-de/newstest201[5-9].$*.gz > $@

$(GUM): | $(VENV)/installed
	mkdir -p build/data && tar xf $(DATA)/senses/gum-gdtb-v11.tar.xz -C build/data

# One talk has its relations in two files, over the same text.
$(TED_MDB):
	mkdir -p build/data && tar xf $(DATA)/senses/ted-mdb-en-de.tar.xz -C build/data
	cd $@/ann/01 && (echo; cat talk_2150_en_intra.txt) >> talk_2150_en_inter.txt && rm talk_2150_en_intra.txt
