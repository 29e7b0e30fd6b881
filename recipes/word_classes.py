"""Build the small English tagger table from spaCy's tags on plain text: word_classes.py OUTPUT TEXT...

Shipped and stored models depend on the result, so a new table needs a new file and a new feature group.
"""

import json
import sys
from collections import Counter, defaultdict
from itertools import chain, islice

import spacy

from mtconn.classifier.features.word_classes import guess_readings
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines

LINES_PER_FILE = 25_000
MERGED = {"NNP": "NN", "NNPS": "NNS", "JJS": "JJ", "RBS": "RB", "RBR": "JJR", "PDT": "DT"}
NEGATED = "do does did is are was were has have had would could should".split()

Tagged = list[tuple[str, str]]


def tag(paths: list[str]) -> list[Tagged]:
    tagger = spacy.load("en_core_web_sm", enable=["tok2vec", "tagger"])
    lines = chain.from_iterable(islice(read_lines(path), LINES_PER_FILE) for path in paths)
    return [
        [(token.lower_, MERGED.get(token.tag_, token.tag_)) for token in document if not token.is_space]
        for document in tagger.pipe(line.replace("’", "'") for line in lines)
    ]


def readings_of(sentences: list[Tagged]) -> dict[str, str]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, word_class in chain.from_iterable(sentences):
        counts[word][word_class] += 1
    readings = {
        word: "|".join(sorted(name for name, count in seen.most_common(3) if count >= 0.08 * seen.total()))
        for word, seen in counts.items()
        if seen.total() >= 4 and not word[0].isdigit()
    }
    # The Moses tokeniser cuts "doesn't" as "doesn 't".
    return readings | {f"{word}n": readings[word] for word in NEGATED} | {"'t": "RB"}


def choices_of(sentences: list[Tagged], readings: dict[str, str]) -> dict[str, str]:
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        options = [readings.get(word) or guess_readings(word) for word, _ in sentence] + ["$"]
        previous = "^"
        for position, (_, word_class) in enumerate(sentence):
            context = options[position], previous, options[position + 1]
            for size in (1, 2, 3) if "|" in options[position] else ():
                counts[context[:size]][word_class] += 1
            previous = word_class
    choices: dict[tuple[str, ...], str] = {}
    for context in sorted(counts, key=len):
        best, count = counts[context].most_common(1)[0]
        if len(context) == 1 or (count >= 3 and best != (choices.get(context[:-1]) or choices[context[:1]])):
            choices[context] = best
    return {" ".join(context): best for context, best in choices.items()}


if __name__ == "__main__":
    tagged = tag(sys.argv[2:])
    table = readings_of(tagged)
    content = {"readings": table, "choices": choices_of(tagged, table)}
    write_lines(sys.argv[1], [json.dumps(content, sort_keys=True, separators=(",", ":"))])
