"""The tags that a user has written in the input, as in `As_cause-clause it was late`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtconn.text.connectives import UNSPACED_LANGUAGES
from mtconn.text.tags import TagSet, default_tag_set, frame_of, framed_tag_set, is_safe_tag
from mtconn.text.tokens import as_word, replace_spans

# A word and a suffix that are no part of a path, an address or a longer name.
_SUFFIXED = re.compile(
    r"(?<![\w/\\@.=`])(?P<word>[^\W_]+(?:&apos;|['’])?)"
    r"_(?P<suffix>[A-Z-]+(?=[\u2e80-\u9fff])|[^\W_]+(?:-[^\W_]+)*(?![\w/\\@(=`]))"
)


class WrittenTag(NamedTuple):
    """`start` and `end` are the characters of the underscore and the tag."""

    word: str
    tag: str
    start: int
    end: int


class WrittenTags:
    """Tells the tags of these tag sets and of the shipped models from other suffixes, such as that of `while_loop`."""

    def __init__(self, language: str, tag_sets: Sequence[TagSet] = ()) -> None:
        self._is_unspaced = language in UNSPACED_LANGUAGES
        shipped = [default_tag_set(), framed_tag_set()] if language == "en" else []
        self._tags_of: dict[str, set[str]] = defaultdict(set)
        for tag_set in (*tag_sets, *shipped):
            for word, tags in tag_set.tags_by_word.items():
                self._tags_of[self._carrier(word)].update(tags)

    def find(self, line: str) -> Iterator[WrittenTag]:
        if "_" not in line:
            return
        for match in _SUFFIXED.finditer(line):
            word = match["word"]
            suffix = match["suffix"]
            tag = suffix.upper()
            known = self._tags_of.get(self._carrier(word))
            # Capitals after a connective in small letters are meant as a tag, even a misspelt one.
            is_meant = is_safe_tag(suffix) and not word.isupper()
            if known and (tag in known or frame_of(tag) or is_meant):
                yield WrittenTag(as_word(word), tag, match.end("word"), match.end())

    def is_tagged_word(self, word: str) -> bool:
        return word[:1].isalpha() and any(each.end == len(word) for each in self.find(word))

    def remove_from(self, line: str) -> str:
        return replace_spans(line, [(each.start, each.end, "") for each in self.find(line)])

    def is_in(self, tag_set: TagSet, written: WrittenTag) -> bool:
        carrier = self._carrier(written.word)
        return any(self._carrier(word) == carrier and written.tag in own for word, own in tag_set.tags_by_word.items())

    def _carrier(self, word: str) -> str:
        """The part of a word that carries the tag, however it is tokenised: `abord`, or a last Chinese character."""
        plain = as_word(word)
        return plain[-1] if self._is_unspaced else re.split(r"['-](?=.)", plain)[-1]
