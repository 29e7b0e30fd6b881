# How `en` is built. Like `eu`, it learns from no text with non-commercial terms.
.PHONY: model-en en-thresholds

NEWS_TEXTS = $(DATA)/en-de/newstest201[5-9].en.gz $(patsubst %,$(DATA)/en-zh/%.en.gz,wmt newscomm un tico19)
EN_FRAMES = $(patsubst %,build/labels/frames-%.tsv,europarl news tatoeba)
EN_GIVEN_TAGS = $(patsubst %,build/labels/%-frames.tsv,news everyday doubtful)
EN_GIVEN = build/labels/news.tsv $(EN_GIVEN_TAGS)
with-commas = $(shell echo $(1) | tr ' ' ,)

models: model-en

model-en: build/labels/en.tsv
	mtconn-train $< --recipe en --thresholds recipes/en-thresholds.tsv --no-report -o $(MODELS)/en.mtconn

# Needs MOSES_ROOT and the judge extra. Run model-en before it, and again after it.
en-thresholds:
	python -m recipes.judged_thresholds recipes/en-thresholds.tsv

build/labels/en.tsv: $(EN_FRAMES) $(EN_GIVEN) build/labels/teacher-en.tsv recipes/en_labels.py
	python -m recipes.en_labels $@ --frames $(EN_FRAMES) --given $(EN_GIVEN) --taught build/labels/teacher-en.tsv

# Needs the encoder extra, and downloads the pretrained model.
build/labels/teacher-en.tsv: $(EN_FRAMES) $(EN_GIVEN) | $(VENV)/installed-dev
	python -m recipes.teacher en $@ $(call with-commas,$(EN_FRAMES)) $(call with-commas,$(EN_GIVEN))

build/labels/frames-europarl.tsv: build/data/europarl.en.gz build/data/europarl.fr.gz | $(VENV)/installed-dev
	mkdir -p $(@D) && python -m recipes.frames $@ $^

build/labels/frames-news.tsv: build/data/news.en.gz | $(VENV)/installed-dev
	mkdir -p $(@D) && python -m recipes.frames $@ $^

build/labels/frames-tatoeba.tsv: $(DATA)/en/tatoeba.en.gz | $(VENV)/installed-dev
	mkdir -p $(@D) && python -m recipes.frames $@ $^

$(EN_GIVEN_TAGS): build/labels/%: recipes/% | $(VENV)/installed
	python -m recipes.news_labels $< $(DATA) $@

build/data/news.en.gz:
	mkdir -p $(@D) && cat $(NEWS_TEXTS) > $@
