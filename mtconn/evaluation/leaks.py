"""Tags where none belong: in a translation, or in the source that is to be scored."""

import re
from collections.abc import Sequence

from mtconn.text.connective_lists import listed_connectives
from mtconn.text.tag_set import TagSet, tagged_word
from mtconn.text.tags import is_safe_tag

_SUFFIXED = re.compile(r"\b(?P<word>[^\W_]+)_(?P<suffix>[^\W_]+(?:-[^\W_]+)*)")
_WORD = re.compile(r"[^\W_]+")


class TagFinder:
    """Knows the tags of a tag set, and takes others for tags by where they stand."""

    def __init__(self, tag_set: TagSet) -> None:
        self._tag_set = tag_set
        listed = listed_connectives(tag_set.language)
        connectives = [*tag_set.connectives, *(listed.connectives if listed else ())]
        self._words = set(map(tagged_word, connectives))

    def untagged(self, source_line: str) -> str:
        """A source line without its tags."""
        if "_" not in source_line:
            return source_line
        return _SUFFIXED.sub(self._without_tag, self._tag_set.remove_from(source_line))

    def count_leaked(self, output: str, source: str, references: Sequence[str]) -> int:
        """The tags in an output: known ones in any case, and any suffix on a word that was copied from the source.

        An identifier such as `error_CAUSE` is no tag if the source or a reference has it too.
        """
        source_words = set(_WORD.findall(source.lower()))
        expected = {match[0].lower() for line in (source, *references) for match in _suffixed_words(line)}
        count = 0
        for match in _suffixed_words(output):
            if match[0].lower() in expected:
                continue
            if self._tag_set.count_in(match[0]) or match["word"].lower() in source_words:
                count += 1
        return count

    def _without_tag(self, match: re.Match[str]) -> str:
        is_tagged = match["word"] in self._words and is_safe_tag(match["suffix"])
        return match["word"] if is_tagged else match[0]


def _suffixed_words(line: str) -> list[re.Match[str]]:
    # Moses's tokeniser makes a token of an underscore.
    return list(_SUFFIXED.finditer(line.replace(" _ ", "_")))
