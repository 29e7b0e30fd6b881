"""Whether a connective's translation suits the sense and the frame that a model finds in the source."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mtconn.evaluation.comparison import Comparison, decisions_on
from mtconn.evaluation.items import BETTER, EQUAL, WORSE, Item, links_of
from mtconn.io.lines import DATA
from mtconn.io.sheets import SheetFormat
from mtconn.lexicon.lexicon import UNLISTED, Hit, Lexicon, Translation
from mtconn.lexicon.spotter import Spotter
from mtconn.tagging.decisions import TagDecision
from mtconn.tagging.tagger import Tagger
from mtconn.text.tags import frame_of, sense_of

# Chosen on the tuning set of `make bench-checker`.
SUSPECT_THRESHOLD = 0.6
# Translators leave out or reword a connective far more often than a system loses one.
_MISSING_WEIGHT = 0.2
# Pronouns may stand before a governed verb: *avant de le lui dire*.
_WORDS_TO_A_GOVERNED_VERB = 3
_WORDS_TO_A_FINITE_VERB = 12
_WORDS_TO_A_NOUN = 2
_MOODS = SheetFormat("moods", 1, ("pattern", "kind"), ("pattern", "kind"))
WRONG_SENSE, WRONG_FRAME, WRONG_VERB, MISSING = "wrong sense", "wrong frame", "wrong verb form", "no translation found"


class Doubt(NamedTuple):
    """How likely a translation is to be wrong, why, and the tag that it should then have had."""

    confidence: float
    expected: str
    reason: str
    hit: Hit | None

    @property
    def is_fault(self) -> bool:
        return self.confidence >= SUSPECT_THRESHOLD


class Finding(NamedTuple):
    """An item, the model's decision on it, and a doubt for each system; None where it cannot be judged."""

    item: Item
    decision: TagDecision | None
    doubts: Sequence[Doubt | None]

    def is_fault(self, system: int) -> bool | None:
        """None without a listed translation, so that dropping a connective mends no fault."""
        doubt = self.doubts[system]
        return doubt.is_fault if doubt and doubt.hit else None

    def verdict(self, system: int) -> str:
        before, after = self.is_fault(0), self.is_fault(system)
        if before is None or after is None or before == after or self.item.is_unchanged[system]:
            return EQUAL
        return BETTER if before else WORSE


def findings_on(
    comparison: Comparison, tagger: Tagger | None, lines: Sequence[tuple[int, list[Item]]]
) -> Iterator[list[Finding]]:
    """For each line with its items, a finding for each item."""
    judge = _Judge(comparison, tagger) if tagger else None
    for (line, items), decisions in zip(lines, decisions_on(comparison, tagger, lines), strict=True):
        doubts = [
            judge.doubts(line, system, items, decisions) if judge and any(decisions) else [None] * len(items)
            for system in range(len(comparison.systems))
        ]
        yield [Finding(item, decision, own) for item, decision, *own in zip(items, decisions, *doubts, strict=True)]


class _Judge:
    def __init__(self, comparison: Comparison, tagger: Tagger) -> None:
        self._comparison = comparison
        self._tag_set = tagger.model.tag_set
        self._lexicon_for = cache(self._spotted_for)
        self._as_listed = {(each.connective, each.forms): each for each in comparison.lexicon.translations}
        self._open = {
            (each.connective, tag)
            for each in comparison.lexicon.translations
            if each.forms == (UNLISTED,)
            for tag in each.weights
        }
        path = DATA / "moods" / f"{comparison.languages.target}.tsv"
        self._moods = [
            (re.compile(row["pattern"]), row["kind"]) for row in (_MOODS.read(path) if path.is_file() else ())
        ]

    def doubts(
        self, line: int, system: int, items: list[Item], decisions: list[TagDecision | None]
    ) -> list[Doubt | None]:
        text = self._comparison.systems[system]
        length, words = len(self._comparison.source.words(line)), text.words(line)
        links = links_of(text, line, length, len(words))
        spotter = cache(lambda name, tag: Spotter(self._lexicon_for(name, tag), length, words, links))
        return [
            self._doubt(item, system, decision, words, spotter) if decision and decision.likeliest_tag else None
            for item, decision in zip(items, decisions, strict=True)
        ]

    def _doubt(
        self,
        item: Item,
        system: int,
        decision: TagDecision,
        words: Sequence[str],
        spotter: Callable[[str, str | None], Spotter],
    ) -> Doubt | None:
        name, likeliest, chances = decision.connective, decision.likeliest_tag or "", decision.tag_probabilities
        if not self._lexicon_for(name, likeliest):
            return None
        hit = spotter(name, None).spot(item.span)
        if hit and likeliest not in hit.translation.senses:
            # The nearest listed word may belong to something else, and a weak one is no evidence either way.
            candidates = spotter(name, likeliest).spot(item.span), hit
            hit = next((each for each in candidates if each and not each.translation.weak), None)
        if not hit:
            paraphrased = {self._tag_set.tag_for(name, sense) for sense in item.outputs[system].paraphrase}
            if likeliest in paraphrased or (name, likeliest) in self._open:
                return None
            return Doubt(_MISSING_WEIGHT * sum(chances.values()), likeliest, MISSING, None)
        suited = chances.keys() & hit.translation.senses
        hit = hit._replace(translation=self._as_listed[name, hit.translation.forms])
        if not suited:
            # The model never gives this translation's sense, so it has no say against it.
            return None
        following = words[hit.end : hit.end + _WORDS_TO_A_FINITE_VERB]
        if f"{sense_of(likeliest)}-NOUN" in suited and self._names_an_action(following):
            suited.add(likeliest)
        if self._has_wrong_verb(hit.translation, following, likeliest):
            return Doubt(sum(chances.values()), likeliest, WRONG_VERB if likeliest in suited else WRONG_FRAME, hit)
        others = {tag: chance for tag, chance in chances.items() if tag not in suited}
        expected = max(others, key=others.__getitem__, default=likeliest)
        has_sense = frame_of(expected) and sense_of(expected) in map(sense_of, suited)
        return Doubt(sum(others.values()), expected, WRONG_FRAME if has_sense else WRONG_SENSE, hit)

    def _has_wrong_verb(self, translation: Translation, following: Sequence[str], tag: str) -> bool:
        if translation.verb:
            return not any(word.endswith(translation.verb) for word in following[:_WORDS_TO_A_GOVERNED_VERB])
        if translation.inflects and frame_of(tag) == "CLAUSE":
            return self._mood(following) == "indicative"
        return False

    def _names_an_action(self, following: Sequence[str]) -> bool:
        """Whether a noun stands for the source's clause: *depuis sa création*."""
        return "action" in self._kinds(following[:_WORDS_TO_A_NOUN]) and self._mood(following) == "end"

    def _mood(self, following: Sequence[str]) -> str:
        """That of the first verb, or `end` if the clause ends before any."""
        return next((kind for kind in self._kinds(following) if kind != "action"), "end")

    def _kinds(self, words: Sequence[str]) -> Iterator[str]:
        return (kind for word in words for pattern, kind in self._moods if pattern.fullmatch(word))

    def _spotted_for(self, name: str, tag: str | None) -> Lexicon:
        """A word's translations, each with the tags that it suits as its senses; empty if none suits `tag`.

        A spotter passes over those without senses, so only those that suit `tag` keep theirs.
        All stay listed, so that *depuis* is not found inside *depuis que*.
        """
        lexicon, translations = self._comparison.lexicon, []
        for each in lexicon.translations:
            if each.connective == name:
                tags = self._suited_tags(each)
                translations.append(replace(each, senses=tags if tag is None or tag in tags else ()))
        return Lexicon(translations if any(each.senses for each in translations) else [], lexicon.languages)

    def _suited_tags(self, translation: Translation) -> tuple[str, ...]:
        """A weight of 0 counts too. What suits a sense in some frame suits a tag that has no frame."""
        own = {*translation.weights_in(self._tag_set), *translation.senses}
        return tuple(sorted(own.union(map(sense_of, own))))
