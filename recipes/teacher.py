"""Have a fine-tuned encoder label more text for the linear models. It is slow, so it reads only the doubtful uses.

    teacher.py treebank GUM TED_MDB_TEXTS OUT_DIR TEXT...

learns from GDTB's train split, and writes a label file each for `pt` and `pdtb100`.

    teacher.py en OUTPUT FRAMES,FILES GIVEN,FILES

learns `en`'s tags from the model-labelled uses and from the parser's plain cases, and writes a label file.
"""

import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import torch

from mtconn.classifier.fitting import fit
from mtconn.classifier.recipes import RECIPES, FineTuning, Recipe
from mtconn.classifier.training import fine_tune, labelled_by
from mtconn.classifier.treebanks.documents import DEV, TRAIN, Document, LabelledOccurrence, examples_of, sense_name
from mtconn.classifier.treebanks.labelled_corpus import LabelledCorpus
from mtconn.io.lines import read_lines, read_saved_text
from mtconn.lexicon.labels import LabelRow, read_labels, write_labels
from mtconn.text.connectives import ConnectiveSpan, Inventory
from mtconn.text.preparation import tokeniser
from mtconn.text.tags import NOT_CONNECTIVE
from mtconn.text.tokens import Sentence
from recipes.en_labels import labels_by_place, place_of, tag_of

# What one core trains in a quarter of an hour.
ENCODER = FineTuning("FacebookAI/roberta-base", epochs=2, layers=8, frozen_layers=3, most_uses=200)
SENTENCES = 3000
# What a model's doubt counts for. `pt` has a tenth of the gold labels that `pdtb100` has.
URGENCY = {"pt": 2.5, "pdtb100": 1.0}
# Added to a sentence's length, so that the shortest do not take all the teacher's time.
OVERHEAD = 15
# GDTB has too few of these phrases to teach that their word is no connective.
FIXED_PHRASES = re.compile(
    r"(what|see|ask(s|ed|ing)?|wonder(s|ed|ing)?|know|sure|check) <if>|(back|by|from|since|till|until) <then>"
    r"|<as> follows|<so> (on|forth)|<so that> ('s|is|was|may|means)|<then> again|<yet> (another|again)"
)

# The words whose sense or frame the parser and the French often leave in doubt.
HARD_WORDS = ("after", "as", "before", "once", "since", "so", "though", "until", "while", "whilst", "yet")
# The teacher of `en` keeps all the layers, and trains in twenty minutes on one core.
EN_ENCODER = replace(ENCODER, layers=None, frozen_layers=5, most_uses=None)
# The encoder reads this many tokens on each side.
REACH = 15
# Of each word and tag, it learns from so many uses that no model has labelled.
PLAIN_CASES = 70
# A linear model that has seen a use, and still gives its tag less than this, doubts the parser.
DOUBT = 0.7
MOST_ASKED_OF_A_WORD = 2500


def letters(text: str) -> str:
    """What is left of a sentence whatever its tokenisation, case and punctuation."""
    return re.sub(r"[\W_]+", "", text.lower())


def unlabelled(texts: list[str], talks: Path) -> Iterator[Sentence]:
    """The sentences of the texts. TED-MDB's talks are a test set, so their sentences are left out."""
    test_text = letters("".join(map(read_saved_text, sorted(talks.rglob("*.txt")))))
    for line in dict.fromkeys(line for path in texts for line in read_lines(path)):
        if letters(line) not in test_text:
            yield Sentence.of(tokeniser("en")(line))


def uses_in(sentences: list[Sentence], recipe: Recipe) -> list[LabelledOccurrence]:
    """Each is in a document named by its sentence's index. A label file cannot hold a pair such as "if … then"."""
    inventory = Inventory(recipe.connectives)
    return [
        LabelledOccurrence(str(index), TRAIN, sentence, span, NOT_CONNECTIVE)
        for index, sentence in enumerate(sentences)
        for span in inventory.find(sentence.words)
        if not span.paired and span.connective != "meanwhile"  # GDTB has no "meanwhile"
    ]


def is_fixed_phrase(use: LabelledOccurrence) -> bool:
    words = ["^", *use.sentence.words, "$"]
    before, after = words[use.span.start], words[use.span.end + 1]
    word = f"<{use.span.connective}>"
    return any(map(FIXED_PHRASES.fullmatch, (f"{before} {word}", f"{word} {after}")))


def most_doubtful(sentences: list[Sentence], documents: list[Document]) -> set[str]:
    """The documents of `uses_in` in which the linear models would make most errors, for the cost of reading them."""
    doubts: Counter[str] = Counter()
    for name, urgency in URGENCY.items():
        recipe = RECIPES[name]
        gold = examples_of(documents, Inventory(recipe.connectives), recipe.top_level).examples
        linear = fit([example for example in gold if example.split == TRAIN], recipe)
        uses = uses_in(sentences, recipe)
        for use, answer in zip(uses, linear.predict([use.occurrence for use in uses]), strict=True):
            doubts[use.document] += urgency * (1 - max(answer.values())) / (len(use.sentence.words) + OVERHEAD)
    return {document for document, _ in doubts.most_common(SENTENCES)}


def teach_treebank_senses(gum: str, talks: str, folder: str, *texts: str) -> None:
    documents = list(LabelledCorpus([gum], "gum").documents("en"))
    sentences = list(unlabelled(list(texts), Path(talks)))
    doubtful = most_doubtful(sentences, documents)

    words = tuple(sorted({word for name in URGENCY for word in RECIPES[name].connectives}))
    gold = examples_of(documents, Inventory(words), top_level=False).examples
    learnt, held_out = ([example for example in gold if example.split == split] for split in (TRAIN, DEV))
    teacher = fine_tune(learnt, held_out, Recipe(words, ()), ENCODER)

    senses = {sense for document in documents for relation in document.relations for sense in relation.senses}
    for name in URGENCY:
        recipe = RECIPES[name]
        renamed = {sense_name(sense, False): sense_name(sense, recipe.top_level) for sense in sorted(senses)}
        outputs = [renamed.get(output, output) for output in teacher.outputs]
        uses = uses_in(sentences, recipe)
        asked = [use for use in uses if use.document in doubtful and not is_fixed_phrase(use)]
        labelled = [*labelled_by(replace(teacher, outputs=outputs), asked), *filter(is_fixed_phrase, uses)]
        rows = (LabelRow(int(use.document) + 1, use.sentence, use.span, use.label) for use in labelled)
        write_labels(Path(folder, f"teacher-{name}.tsv"), sorted(rows, key=lambda row: (row.line, row.span.start)))


def as_use(row: LabelRow, tag: str) -> LabelledOccurrence:
    return LabelledOccurrence(str(row.line), TRAIN, row.sentence, row.span, tag)


def cropped(use: LabelledOccurrence) -> LabelledOccurrence:
    first = max(0, use.span.start - REACH)
    tokens = use.sentence.tokens[first : use.span.end + REACH]
    span = ConnectiveSpan(use.span.connective, use.span.start - first, use.span.end - first)
    return use._replace(sentence=Sentence.of(" ".join(tokens)), span=span)


def at_most(count: int, uses: Iterable[LabelledOccurrence], by_tag: bool) -> list[LabelledOccurrence]:
    """A seeded sample of each word's uses, or of those of each word and tag."""
    groups = defaultdict(list)
    for use in uses:
        groups[use.span.connective, use.label if by_tag else ""].append(use)
    chance = random.Random(0)
    return [use for own in groups.values() for use in chance.sample(own, min(count, len(own)))]


def teach_en(output: str, frames: str, given_files: str) -> None:
    given = labels_by_place(given_files.split(","))
    labelled, parsed, undecided = [], [], []
    for row in (row for path in frames.split(",") for row in read_labels(path)):
        if row.span.connective in HARD_WORDS:
            label = given.get(place_of(row))
            tag = tag_of(row, label)
            group = undecided if not tag else labelled if label else parsed
            group.append(as_use(row, tag or NOT_CONNECTIVE))

    # This model only picks the doubtful uses, so a quick one will do.
    recipe = replace(RECIPES["en"], connectives=HARD_WORDS, calibrated=False, strength=0.1, dropout=False)
    answers = fit([*labelled, *parsed], recipe).predict([use.occurrence for use in parsed])
    plain, doubted = [], []
    for use, answer in zip(parsed, answers, strict=True):
        group = doubted if answer[use.label] < DOUBT else plain
        group.append(use)

    learnt = [*labelled, *at_most(PLAIN_CASES, plain, by_tag=True)]
    asked = [*doubted, *at_most(MOST_ASKED_OF_A_WORD, undecided, by_tag=False)]
    # Half precision is faster on a recent CPU. Its cache of converted weights must be off,
    # or every step of training would use the weights of the first.
    with torch.autocast("cpu", cache_enabled=False):
        teacher = fine_tune(list(map(cropped, learnt)), [], recipe, EN_ENCODER)
        answers = list(labelled_by(teacher, map(cropped, asked)))
    taught = zip(asked, answers, strict=True)
    write_labels(output, (LabelRow(int(use.document), use.sentence, use.span, answer.label) for use, answer in taught))


if __name__ == "__main__":
    job = {"treebank": teach_treebank_senses, "en": teach_en}[sys.argv[1]]
    job(*sys.argv[2:])
