"""Which source words to try."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from mtconn.errors import MtconnError, bad_line, describe
from mtconn.files.reading import TextInput, read_lines
from mtconn.learning.background import Background
from mtconn.learning.store import WordPair
from mtconn.learning.translations import Use, find_translations, is_word, label_uses
from mtconn.text.connective_lists import listed_connectives, listed_languages
from mtconn.text.connectives import UNSPACED_LANGUAGES, Inventory
from mtconn.text.phrases import PhraseFinder
from mtconn.text.tokens import plain_words

ALL_WORDS = "all"
_FREQUENT_WORDS = 500
# A source phrase counts as a connective if it stands for this share of a target connective's uses.
_LEAST_SHARE = 0.03


def read_words(words: TextInput) -> list[str]:
    """The words and phrases of a list that has one a line. A line that starts with # is a comment."""
    phrases = []
    for number, line in enumerate(read_lines(words), 1):
        parts = plain_words(" ".join(line.split()))
        if not parts or parts[0].startswith("#"):
            continue
        if re.search(r"[|\t]", line.strip()) or not all(map(is_word, parts)):
            problem = f"{line.strip()[:40]!r} is no word or phrase; write one a line, without digits or punctuation"
            raise bad_line(words, number, problem)
        phrases.append(" ".join(parts))
    if not phrases:
        raise MtconnError(f"{describe(words)}: no words; write one word or phrase a line")
    return phrases


def check_listed(languages: Sequence[str]) -> None:
    """Refuse a language pair whose connectives cannot be found without the user's help."""
    if not any(map(listed_connectives, languages)):
        raise MtconnError(
            f"neither {' nor '.join(languages)} has a list of connectives (there are lists for "
            f"{', '.join(listed_languages())}); name the words with --words FILE, or try --words all"
        )


def connectives_of(sample: Sequence[WordPair], source_language: str, target_language: str) -> list[str]:
    """The source language's listed connectives, or else whatever translates those of the target language."""
    listed = listed_connectives(source_language)
    if listed:
        return list(listed.connectives)
    target_list = listed_connectives(target_language)
    return _linked_to(target_list, sample) if target_list else []


def frequent_words(sample: Sequence[WordPair]) -> list[str]:
    """The commonest source words, of any kind."""
    counts = Counter(word for pair in sample for word in pair.source)
    return [word for word, _ in counts.most_common() if is_word(word)][:_FREQUENT_WORDS]


def as_tokenised(phrases: Sequence[str], language: str, sample: Sequence[WordPair]) -> dict[str, str]:
    """Each phrase as the corpus mostly cuts it, since its last token will carry the tag: `d' abord` for *d'abord*."""
    spellings = {phrase: phrase for phrase in phrases}
    cuttable = [phrase for phrase in phrases if "'" in phrase or "-" in phrase]
    if language in UNSPACED_LANGUAGES or not cuttable:
        return spellings
    finder = PhraseFinder({phrase: phrase.replace(" ", "") for phrase in cuttable})
    cuts: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in sample:
        for start, end, letters in finder.find(pair.source):
            cuts[letters][" ".join(pair.source[start:end])] += 1
    for phrase in cuttable:
        if seen := cuts.get(phrase.replace(" ", "")):
            spellings[phrase] = max(seen, key=seen.__getitem__)
    return spellings


def _linked_to(target_list: Inventory, sample: Sequence[WordPair]) -> list[str]:
    reversed_pairs = [WordPair(target, source, [(j, i) for i, j in links]) for source, target, links in sample]
    uses: dict[str, list[Use]] = defaultdict(list)
    for pair in reversed_pairs:
        for span in target_list.find(pair.source):
            uses[span.connective].append(Use(pair, span))

    background = Background(reversed_pairs)
    found = set()
    for own in uses.values():
        counts = Counter(label_uses(own, find_translations(own, background, len(own) / len(sample))))
        found |= {phrase for phrase, count in counts.items() if phrase and count >= _LEAST_SHARE * len(own)}
    return sorted(found)
