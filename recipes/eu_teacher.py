"""Fine-tune an encoder for eu's words: eu_teacher.py EUROPARL_LABELS NEWS_LABELS OUTPUT"""

import random
import sys

from mtconn.classifier.fine_tuning import FineTuning, fine_tune
from mtconn.classifier.model import Model
from mtconn.classifier.storage import save_model
from mtconn.corpora.example import DEV, TRAIN, LabelledOccurrence
from mtconn.text.tag_set import default_tag_set
from recipes.eu_labels import HELD_OUT_LINES, RECIPE, in_split, labels_in

# What one core trains in about ten minutes. Most of that goes to the words that are hard.
ENCODER = FineTuning("FacebookAI/roberta-base", epochs=1, layers=6, frozen_layers=3)
EUROPARL_USES = {"while": 2400, "since": 1500, "yet": 500, "though": 400, "although": 200, "even though": 60}
CALIBRATION_USES = 400


def sample(examples: list[LabelledOccurrence], chance: random.Random) -> list[LabelledOccurrence]:
    drawn = []
    for connective, count in EUROPARL_USES.items():
        drawn += chance.sample([example for example in examples if example.span.connective == connective], count)
    return drawn


def main(europarl: str, news: str, output: str) -> None:
    chance = random.Random(0)
    spotted = labels_in(europarl, HELD_OUT_LINES)
    training = sample(in_split(spotted, TRAIN), chance) + labels_in(news)
    held_out = chance.sample(in_split(spotted, DEV), CALIBRATION_USES)
    save_model(Model(default_tag_set(), fine_tune(training, held_out, RECIPE, ENCODER)), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
