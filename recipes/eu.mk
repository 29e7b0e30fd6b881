# How the default model is built. It learns from no text with non-commercial terms, which leaves out the TED talks.

.PHONY: model-eu eu-thresholds bench-eu

EU_LABELS = build/labels/europarl.tsv build/labels/news.tsv
EU_TEXTS = build/data/eu-other.en.gz build/data/eu-europarl.en.gz

model-eu: build/eu.mtconn
	python -m recipes.with_thresholds $< recipes/eu-thresholds.tsv $(MODELS)/eu.mtconn

build/eu.mtconn: $(EU_LABELS) build/teacher/eu.mtconn build/eu-start.npz $(EU_TEXTS)
	python -m recipes.eu_student $@ $^

build/teacher/eu.mtconn: $(EU_LABELS)
	mkdir -p $(@D) && python -m recipes.eu_teacher $^ $@

build/eu-start.npz: $(EU_TEXTS) | $(VENV)/installed-dev
	python -m recipes.pretrain $@ $^

build/data/eu-other.en.gz:
	mkdir -p $(@D) && cat $(DATA)/en-de/newstest201[5-9].en.gz $(patsubst %,$(DATA)/en-zh/%.en.gz,wmt newscomm un tico19) > $@

build/data/eu-europarl.en.gz:
	mkdir -p $(@D) && cat $(patsubst %,$(DATA)/en-fr/europarl-%.en.gz,2008 2009 2010) > $@

build/labels/europarl.tsv: build/data/europarl.en.gz build/data/europarl.fr.gz | $(VENV)/installed
	mtconn-spot --raw $^ -o $@

build/labels/news.tsv: recipes/news-senses.tsv | $(VENV)/installed
	python -m recipes.news_labels $(DATA) $@

# Needs MOSES_ROOT, and the baseline system of `make experiment`.
eu-thresholds: build/eu.mtconn | $(BASELINE)
	python -m recipes.eu_thresholds build/thresholds $(FULL_TABLES) $(BASELINE) $<

# The figures of eu's card: the shipped network on the held-out lines, and a linear model of the same labels.
bench-eu: $(EU_LABELS)
	awk -F '\t' 'NR <= 2 || $$1 <= 80000' $< > build/labels/held-out.tsv
	awk -F '\t' 'NR <= 2 || $$1 > 80000' $< > build/labels/kept.tsv
	mtconn-train build/labels/kept.tsv --extra build/labels/news.tsv --no-report -o build/eu-linear.mtconn
	for model in eu build/eu-linear.mtconn; do mtconn-train build/labels/held-out.tsv --score $$model; done
