# How `eu` and `eu-wide` are built. They learn from no text with non-commercial terms.
.PHONY: model-eu model-eu-wide eu-thresholds

EU_MAIN_LABELS = build/labels/europarl-but-since.tsv
EU_EXTRA_LABELS = build/labels/news.tsv build/labels/short.tsv build/labels/since.tsv
EU_LABELS = $(EU_MAIN_LABELS) $(EU_EXTRA_LABELS)
EU_TRAINING = $(EU_MAIN_LABELS) $(addprefix --extra ,$(EU_EXTRA_LABELS))

model-eu: $(EU_LABELS)
	mtconn-train $(EU_TRAINING) --thresholds recipes/eu-thresholds.tsv --no-report -o $(MODELS)/eu.mtconn

build/labels/news.tsv: recipes/news-senses.tsv | $(VENV)/installed
	python -m recipes.news_labels $< $(DATA) $@

build/labels/short.tsv: build/labels/europarl.tsv build/labels/news.tsv
	python -m recipes.short_sentences $@ $^

# "Since" comes from the labels of `en`. They have its everyday uses, and a teacher has checked those of Europarl.
build/labels/europarl-but-since.tsv: build/labels/europarl.tsv
	awk -F '\t' 'tolower($$4) != "since"' $< > $@

build/labels/since.tsv: build/labels/en.tsv
	awk -F '\t' -v OFS='\t' '/^(# mtconn|line\t)/; tolower($$4) == "since" { $$2 = $$2 ~ /^CAUSE/ ? "CAUSE" : "TEMPORAL"; print }' $< > $@

# Needs MOSES_ROOT. Run model-eu before it, and again after it.
eu-thresholds:
	rm -rf build/thresholds && mtconn-rewrite $(MOSES_SYSTEM)/moses.ini build/thresholds --model eu
	mtconn-tag --threshold 0 < $(MOSES_SYSTEM)/tune.en \
		| $(MOSES_ROOT)/bin/moses -f build/thresholds/moses.ini -v 0 -print-alignment-info > build/thresholds/tune.fr
	mtconn-tune --metric act --source $(MOSES_SYSTEM)/tune.en --reference $(MOSES_SYSTEM)/tune.fr \
		--reference-alignment $(MOSES_SYSTEM)/tune.align $(MOSES_SYSTEM)/tune.base.fr build/thresholds/tune.fr \
		-o recipes/eu-thresholds.tsv

model-eu-wide: build/data/europarl-2010-2011.en.gz build/data/europarl-2010-2011.fr.gz | $(VENV)/installed
	python -m recipes.eu_wide $^ $(MODELS)/eu-wide.mtconn

build/data/europarl-2010-2011.%.gz:
	mkdir -p $(@D) && cat $(DATA)/en-fr/europarl-201[01].$*.gz > $@
