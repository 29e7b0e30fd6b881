# How `en` is built. Like `eu`, it learns from no text with non-commercial terms.
.PHONY: model-en

NEWS_TEXTS = $(DATA)/en-de/newstest201[5-9].en.gz $(patsubst %,$(DATA)/en-zh/%.en.gz,wmt newscomm un tico19)

models: model-en

model-en: build/labels/en.tsv
	mtconn-train $< --recipe en --thresholds recipes/en-thresholds.tsv --no-report -o $(MODELS)/en.mtconn

build/labels/en.tsv: build/labels/frames-europarl.tsv build/labels/frames-news.tsv build/labels/news.tsv \
		build/labels/news-frames.tsv recipes/en_labels.py
	python -m recipes.en_labels $@ $(filter %.tsv,$^)

build/labels/frames-europarl.tsv: build/data/europarl.en.gz build/data/europarl.fr.gz | $(VENV)/installed-dev
	mkdir -p $(@D) && python -m recipes.frames $@ $^

build/labels/frames-news.tsv: build/data/news.en.gz | $(VENV)/installed-dev
	mkdir -p $(@D) && python -m recipes.frames $@ $^

build/labels/news-frames.tsv: recipes/news-frames.tsv | $(VENV)/installed
	python -m recipes.news_labels $< $(DATA) $@

build/data/news.en.gz:
	mkdir -p $(@D) && cat $(NEWS_TEXTS) > $@
