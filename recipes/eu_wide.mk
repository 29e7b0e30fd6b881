# eu-wide is what mtconn-learn makes of Europarl 2010-2011, as the learning benchmark prepares it.

.PHONY: model-eu-wide
models: model-eu-wide

model-eu-wide: | $(VENV)/installed
	python -m benchmarks.learning.corpora build/learning
	mtconn-learn $(addprefix build/learning/en-fr-texts/train., en fr) --languages en fr \
		--alignment build/learning/en-fr-links/train.links -o $(MODELS)/eu-wide.mtconn
