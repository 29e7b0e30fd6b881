"""What `mtconn-spot` saves by aligning little, and what that does to its labels, on Europarl 2007-2011."""

import os
import sys
import time
from collections import Counter
from functools import partial
from itertools import chain, islice
from pathlib import Path

from benchmarks.command_cost import cost
from benchmarks.common import DATA
from mtconn import Bitext
from mtconn.alignment.aligner import Aligner
from mtconn.files.display import percent, table
from mtconn.files.reading import in_chunks, read_lines
from mtconn.files.writing import write_lines
from mtconn.spotting.corpus import spot_pair
from mtconn.spotting.labels import read_labels
from mtconn.spotting.lexicon import load_lexicon
from mtconn.text.preparation import tokeniser

THOROUGH_SAMPLE = 30_000


def write_corpus() -> None:
    for language in ("en", "fr"):
        if not Path(f"corpus.{language}").exists():
            years = sorted(DATA.glob(f"en-fr/europarl-20??.{language}.gz"))
            write_lines(f"corpus.{language}", map(tokeniser(language), chain.from_iterable(map(read_lines, years))))


def thorough_senses() -> list[str | None]:
    """The labels when the aligner learns from pairs of any length, and every pair with a connective is aligned."""
    lexicon = load_lexicon("fr")
    read_pairs = partial(Bitext("corpus.en", "corpus.fr").pairs, "fr", lexicon.inventory.may_occur)
    aligner = Aligner(islice(read_pairs(), THOROUGH_SAMPLE))
    senses = []
    for batch in in_chunks(pair for pair in read_pairs() if lexicon.inventory.find(pair.source.words)):
        for pair in aligner.linked(batch):
            senses += [translation.sense if translation else None for _, translation in spot_pair(lexicon, pair)]
    return senses


def outcome(thorough: str | None, own: str | None) -> str:
    if thorough == own:
        return "the same"
    if thorough and own:
        return "another sense"
    return "labelled only by mtconn-spot" if own else "labelled only with thorough links"


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    os.chdir(work)
    write_corpus()
    own = cost("mtconn-spot corpus.en corpus.fr --output labels.tsv")
    started = time.process_time()
    thorough = thorough_senses()
    thorough_seconds = time.process_time() - started
    print(f"mtconn-spot: {own.cpu_seconds:.0f} CPU seconds and {own.megabytes:.0f} MB")
    print(f"with thorough links: {thorough_seconds:.0f} CPU seconds; ratio {own.cpu_seconds / thorough_seconds:.2f}\n")
    labels = read_labels("labels.tsv")
    outcomes = Counter(outcome(sense, label.sense) for sense, label in zip(thorough, labels, strict=True))
    rows = [(name, count, percent(count, len(thorough))) for name, count in outcomes.most_common()]
    print(table(["label", "connectives", "%"], rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
