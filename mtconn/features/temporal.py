"""Time expressions, tense and aspect, and the order of events: by rule, where the paper used Tarsqi."""

import re

from mtconn.features.occurrence import Clause, Occurrence
from mtconn.features.word_classes import FINITE

_EXPRESSIONS = {
    "date": "january february march april june july august september october november december "
    "monday tuesday wednesday thursday friday saturday sunday spring summer autumn winter",
    "duration": "second seconds minute minutes hour hours day days week weeks month months year years "
    "decade decades century centuries time period morning evening night",
    "deictic": "today yesterday tomorrow now then ago last recently currently already ever",
    "boundary": "beginning start end outset inception creation entry adoption accession launch birth "
    "war fall collapse arrival introduction establishment",
}
_EXPRESSION_OF = {word: kind for kind, words in _EXPRESSIONS.items() for word in words.split()}
_YEAR = re.compile(r"(1[5-9]|20)\d\ds?")
_HAVE = frozenset({"have", "has", "had", "'ve", "haven", "hasn", "hadn"})
_FUTURE = frozenset({"will", "shall", "'ll"})
# When an event of this tense lies, relative to the time of speaking.
_TIMES = {"past perfect": -3, "past": -2, "present perfect": -1, "present": 0, "future": 1}


def temporal(occurrence: Occurrence) -> list[str]:
    """Tense, aspect and time expressions of both clauses, and which clause's event comes first."""
    first, second, _ = occurrence.clauses
    (tense1, progressive1), (tense2, progressive2) = _tense(first), _tense(second)
    if tense1 in _TIMES and tense2 in _TIMES:
        gap = _TIMES[tense2] - _TIMES[tense1]
        order = "after" if gap > 0 else "before" if gap else "same"
    else:
        order = "unknown"
    return [
        f"tense1={tense1}",
        f"tense2={tense2}",
        f"tenses={tense1} {tense2}",
        f"progressive={progressive1} {progressive2}",
        f"aspect2={tense2} {progressive2}",
        f"order={order}",
        *[f"time1={kind}" for kind in _expressions(first.words)],
        *[f"time2={kind}" for kind in _expressions(second.words)],
        *[f"time next={kind}" for kind in _expressions(second.words[:3])],
    ]


def _tense(clause: Clause) -> tuple[str, bool]:
    words, classes = clause
    for position, word_class in enumerate(classes):
        if word_class in FINITE:
            group = classes[position + 1 : position + 4]
            if word_class == "MD":
                tense = "future" if words[position] in _FUTURE else "modal"
            else:
                tense = "past" if word_class == "VBD" else "present"
                if words[position] in _HAVE and "VBN" in group:
                    tense += " perfect"
            return tense, "VBG" in group[:2]
    return "none", "VBG" in classes[:2]


def _expressions(words: list[str]) -> set[str]:
    kinds = set()
    for word in words:
        if word in _EXPRESSION_OF:
            kinds.add(_EXPRESSION_OF[word])
        elif "1" <= word < "3" and _YEAR.fullmatch(word):
            kinds.add("year")
    return kinds
