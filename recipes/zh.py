"""Train `zh` for the expressions that it has always tagged: zh.py PROJECTION SKIPPED,WORDS OUTPUT

This is `mtconn-project train`, but with the words of zh-words.txt in place of the harvested ones.
A new harvest could drop a word that users' tables know.
"""

import sys
from dataclasses import replace
from pathlib import Path

from mtconn.classifier.model import Model
from mtconn.classifier.storage import save_model
from mtconn.projection.training import fit_cascade, projected_examples
from mtconn.text.connectives import read_word_list
from mtconn.text.tags import TagSet

if __name__ == "__main__":
    projection, skipped, output = sys.argv[1:]
    words = tuple(word for _, word in read_word_list(Path(__file__).with_name("zh-words.txt")))
    examples, recipe = projected_examples(projection, ["adjacent-marks"], skipped.split(","))
    listed = [example for example in examples if example.span.connective in words]
    classifier = fit_cascade(listed, replace(recipe, connectives=words))
    save_model(Model(TagSet.of_senses("zh", classifier.classes), classifier), output)
