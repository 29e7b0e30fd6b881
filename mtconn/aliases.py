"""Other names under which three public classes are released."""

from mtconn.corpora.labelled_corpus import LabelledCorpus
from mtconn.spotting.baseline import BaselineTranslations
from mtconn.tagging.decision import TagDecision

Baseline = BaselineTranslations
Label = TagDecision
Treebank = LabelledCorpus
