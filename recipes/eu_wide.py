"""Train `eu-wide` for the tags that it has always had: eu_wide.py ENGLISH FRENCH OUTPUT

eu-wide.tsv is the lexicon that mtconn-learn found in Europarl 2010-2011. Learning again could name other tags, for
which no user has tables, so only the classifier is fitted anew.
"""

import sys
from dataclasses import replace
from pathlib import Path

from mtconn import Bitext
from mtconn.classifier.fitting import fit
from mtconn.classifier.model import Model
from mtconn.classifier.storage import save_model
from mtconn.classifier.treebanks.documents import TRAIN, LabelledOccurrence
from mtconn.io.scratch import Reservoir
from mtconn.learning.senses import LEARNING_RECIPE
from mtconn.lexicon.lexicon import Lexicon, load_lexicon
from mtconn.lexicon.spotter import Spotter
from mtconn.text.connectives import listed_connectives
from mtconn.text.links import align
from mtconn.text.tags import NOT_CONNECTIVE, TagSet

USES_OF_A_WORD = 5000
ALIGNER_SAMPLE = 100_000
HERE = Path(__file__).parent


def tag_set_of(lexicon: Lexicon) -> TagSet:
    """The lexicon's tags. A longer connective, such as *as well as*, hides the words in it."""
    words = {word for connective in lexicon.senses for word in connective.split()}
    hiding = {name: () for name in listed_connectives("en").connectives if " " in name and words & set(name.split())}
    return TagSet.of_senses("en", hiding | lexicon.senses)


def main(english: str, french: str, output: str) -> None:
    lexicon = load_lexicon(HERE / "eu-wide.tsv")
    tag_set = tag_set_of(lexicon)
    samples = {word: Reservoir[LabelledOccurrence](USES_OF_A_WORD) for word in tag_set.inventory.connectives}
    pairs = Bitext(english, french, raw=True).pairs(lexicon.languages)
    for pair in align((pair for pair in pairs if tag_set.inventory.find(pair.source.words)), ALIGNER_SAMPLE):
        spotter = Spotter(lexicon, len(pair.source.words), pair.target.words, pair.links)
        for span in tag_set.inventory.find(pair.source.words):
            hit = spotter.spot(span)
            sense = (hit and hit.translation.sense) or NOT_CONNECTIVE
            samples[span.connective].offer(LabelledOccurrence("", TRAIN, pair.source, span, sense))
    examples = [example for sample in samples.values() for example in sample.sample()]
    classifier = fit(examples, replace(LEARNING_RECIPE, connectives=tuple(samples)))
    model = Model(tag_set, classifier, {}, lexicon)
    thresholds = model.read_thresholds(HERE / "eu-wide-thresholds.tsv")
    save_model(replace(model, thresholds=thresholds), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
