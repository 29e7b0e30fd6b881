"""Have spaCy's parser read the frame of each use of `en`'s words: frames.py OUTPUT ENGLISH [FRENCH]

The output is a label file whose senses are bare frames. With French, each row has its connective's translation too.
"""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import spacy
from spacy.tokens import Doc

from mtconn import Bitext
from mtconn.lexicon.labels import LabelRow, write_labels
from mtconn.lexicon.lexicon import linked_hit, load_lexicon
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Pair, align
from mtconn.text.tags import FRAMES, NOT_CONNECTIVE, framed_tag_set
from mtconn.text.tokens import unescape

INVENTORY = framed_tag_set().inventory
# A sentence is read while one of its words has had fewer uses than this. The hard words get more.
MOST_USES = dict.fromkeys(INVENTORY.connectives, 2000) | {
    "after": 4000,
    "as": 9000,
    "before": 4000,
    "since": 7000,
    "until": 3000,
    "while": 7000,
    "yet": 5000,
}
LONGEST_SENTENCE = 80
ALIGNER_SAMPLE = 30_000
SUBJECTS = {"nsubj", "nsubjpass", "csubj", "csubjpass", "expl"}
# These can only be a subject, whatever the parser says.
SUBJECT_PRONOUNS = {"i", "we", "he", "she", "they"}
# After one of these, "so" stands for something said earlier and is no connective: "do so", "if so".
BEFORE_SO_AS_A_PRONOUN = {"do", "does", "did", "done", "doing", "say", "saying", "if", "even"}


def frame_of(word: Any) -> str:
    """What follows a parsed word."""
    following = word.doc[word.i + 1 : word.i + 2]
    if word.lower_ == "yet" or not following:
        return "ADVERB"
    if word.lower_ == "when" and word.head.dep_ not in ("advcl", "relcl"):
        # It asks a question, as in "When did you leave?" or "I know when he left".
        return NOT_CONNECTIVE
    if following[0].lower_ in SUBJECT_PRONOUNS:
        return "CLAUSE"
    if word.lower_ == "so":
        return frame_of_so(word)
    if word.lower_ == "because":
        return "NOUN" if following[0].lower_ == "of" else "CLAUSE"
    if word.dep_ == "mark" or (word.lower_ == "when" and word.head.i > word.i):
        return frame_of_predicate(word.head, word)
    return frame_of_preposition(word)


def frame_of_preposition(word: Any) -> str:
    for child in word.rights:
        if child.dep_ == "pcomp" and child.pos_ in ("VERB", "AUX"):
            return frame_of_predicate(child, word)
        if child.dep_ in ("pobj", "pcomp", "prep"):
            return "NOUN"
        if child.dep_ == "amod":
            return "PHRASE"
    return "ADVERB"


def frame_of_predicate(head: Any, word: Any) -> str:
    verbs = [*(child for child in head.lefts if child.dep_ in ("aux", "auxpass")), head]
    if any(child.dep_ in SUBJECTS and child.i > word.i for child in head.children):
        return "CLAUSE"
    if verbs[0].tag_ == "VBG":
        return "ING"
    return "CLAUSE" if verbs[0].tag_ in ("VBZ", "VBP", "MD") or verbs[0].lower_ in ("was", "were") else "PHRASE"


def frame_of_so(word: Any) -> str:
    """*So* opens a clause, or grades an adjective, or stands for one as in *do so*."""
    if word.head.i == word.i + 1 and word.head.pos_ in ("ADJ", "ADV"):
        return "PHRASE"
    if word.i > 0 and word.nbor(-1).lower_ in BEFORE_SO_AS_A_PRONOUN:
        return NOT_CONNECTIVE
    opens = word.i == 0 or word.nbor(-1).is_punct or word.nbor(-1).lower_ == "and"
    joins_clauses = opens or word.dep_ in ("mark", "cc")
    return "CLAUSE" if joins_clauses and word.head.i > word.i else NOT_CONNECTIVE


def wanted(corpus: Bitext) -> Iterator[Pair]:
    languages = LanguagePair("en", "fr")
    uses: Counter[str] = Counter()

    def is_needed(line: str) -> bool:
        words = [span.connective for span in INVENTORY.find(line.lower().replace(",", " , ").split())]
        if needed := any(uses[word] < MOST_USES[word] for word in words):
            uses.update(words)
        return needed

    rows = ((number, row) for number, row in corpus.held_rows(languages) if is_needed(row[0]))
    return (pair for pair in corpus.pairs(languages, rows) if 0 < len(pair.source.words) <= LONGEST_SENTENCE)


def labels(pairs: Iterable[Pair]) -> Iterator[LabelRow]:
    parser, lexicon = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"]), load_lexicon("fr")
    documents = ((Doc(parser.vocab, list(map(unescape, pair.source.tokens))), pair) for pair in pairs)
    for document, pair in parser.pipe(documents, as_tuples=True, batch_size=64):
        for span in INVENTORY.find(pair.source.words):
            hit = linked_hit(lexicon.hits(span.connective, pair.target.words), span.linked(pair.links))
            translation = hit.translation.forms[0] if hit else ""
            yield LabelRow(pair.line, pair.source, span, frame_of(document[span.end - 1]), translation)


if __name__ == "__main__":
    output, english, *french = sys.argv[1:]
    pairs = wanted(Bitext(english, french[0] if french else english, raw=True))
    write_labels(output, labels(align(pairs, ALIGNER_SAMPLE) if french else pairs), [f"tags: {' '.join(FRAMES)}"])
