"""Phrases in which a word is no connective. GDTB has too few of each to teach it, so they correct automatic labels."""

from mtconn.text.connectives import ConnectiveSpan

WORDS_BEFORE = {
    "if": "what see ask asks asked asking wonder wonders wondered wondering know sure check".split(),
    "then": "back by from since till until".split(),
}
WORDS_AFTER = {
    "as": ["follows"],
    "so": ["on", "forth"],
    "so that": ["'s", "is", "was", "may", "means"],
    "then": ["again"],
    "yet": ["another", "again"],
}


def is_fixed_phrase(words: list[str], span: ConnectiveSpan) -> bool:
    before = words[span.start - 1] if span.start else ""
    after = words[span.end] if span.end < len(words) else ""
    return before in WORDS_BEFORE.get(span.connective, ()) or after in WORDS_AFTER.get(span.connective, ())
