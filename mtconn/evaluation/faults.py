"""Whether a connective's translation suits the sense and the frame that a model finds in the source."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import BETTER, EQUAL, WORSE, Item, links_of
from mtconn.evaluation.source_tags import SourceTag, tags_on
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
WRONG_SENSE = "wrong sense"
WRONG_FRAME = "wrong frame"
WRONG_VERB = "wrong verb form"
MISSING = "no translation found"
EMPTY = "empty translation"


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
    """An item, the model's tag for it, and a doubt for each system; None where it cannot be judged."""

    item: Item
    source_tag: SourceTag | None
    doubts: Sequence[Doubt | None]

    def is_fault(self, system: int) -> bool | None:
        """None without a listed translation, so that dropping a connective mends no fault."""
        doubt = self.doubts[system]
        return doubt.is_fault if doubt and doubt.hit else None

    def verdict(self, system: int) -> str:
        before = self.is_fault(0)
        after = self.is_fault(system)
        if before is None or after is None or before == after or self.item.is_unchanged[system]:
            return EQUAL
        return BETTER if before else WORSE

    def is_listed(self, system: int) -> bool:
        """Whether the lexicon knows both the baseline's translation and this system's, and so can compare them."""
        return self.is_fault(0) is not None and self.is_fault(system) is not None


class LineFindings(NamedTuple):
    """A finding for each item of a line. `is_tagged` says whether the model writes any tag on the line."""

    findings: list[Finding]
    is_tagged: bool


def findings_on(
    comparison: Comparison, tagger: Tagger | None, lines: Sequence[tuple[int, list[Item]]]
) -> Iterator[LineFindings]:
    """For each 0-based line with its items."""
    checker = _Checker(comparison, tagger) if tagger else None
    for (line, items), tags in zip(lines, tags_on(comparison, tagger, lines), strict=True):
        decisions = [tag.decision if tag else None for tag in tags.by_item]
        doubts: list[Sequence[Doubt | None]] = []
        for system in range(len(comparison.systems)):
            if checker and any(decisions):
                doubts.append(checker.doubts(line, system, items, decisions))
            else:
                doubts.append([None] * len(items))
        findings = [Finding(item, tag, own) for item, tag, *own in zip(items, tags.by_item, *doubts, strict=True)]
        yield LineFindings(findings, tags.is_tagged)


class _Checker:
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
        rows = _MOODS.read(path) if path.is_file() else ()
        self._moods = [(re.compile(row["pattern"]), row["kind"]) for row in rows]

    def doubts(
        self, line: int, system: int, items: list[Item], decisions: list[TagDecision | None]
    ) -> list[Doubt | None]:
        text = self._comparison.systems[system]
        length = len(self._comparison.source.words(line))
        words = text.words(line)
        if not any(map(str.isalnum, text.lines[line])):
            return [Doubt(1.0, each.likeliest_tag or "", EMPTY, None) if each else None for each in decisions]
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
        name = decision.connective
        likeliest = decision.likeliest_tag or ""
        chances = decision.tag_probabilities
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
        """A lexicon in which a spotter finds only the translations that suit `tag`. It is empty if none does.

        The others stay listed, so that *depuis* is not found inside *depuis que*. They have no senses,
        and a spotter passes over those.
        """
        lexicon = self._comparison.lexicon
        translations = []
        for each in lexicon.translations:
            if each.connective == name:
                tags = self._suited_tags(each)
                translations.append(replace(each, senses=tags if tag is None or tag in tags else ()))
        return Lexicon(translations if any(each.senses for each in translations) else [], lexicon.languages)

    def _suited_tags(self, translation: Translation) -> tuple[str, ...]:
        """A weight of 0 counts too. What suits a sense in some frame suits a tag that has no frame."""
        own = {*translation.weights_in(self._tag_set), *translation.senses}
        return tuple(sorted(own.union(map(sense_of, own))))
