"""House rules: one small sheet that says where a user disagrees with a model and its lexicon."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from difflib import get_close_matches
from typing import NamedTuple

from mtconn.errors import MtconnError, bad_line
from mtconn.io.lines import StrPath
from mtconn.io.sheets import SheetFormat, SheetRow
from mtconn.lexicon.lexicon import Lexicon
from mtconn.text.connectives import Inventory
from mtconn.text.conventions import in_full
from mtconn.text.tags import NOT_CONNECTIVE, TagSet, default_tag_set
from mtconn.text.tokens import as_listed, as_word

RULES = SheetFormat(
    "rules",
    1,
    columns=("connective", "context", "tag", "threshold", "prefer", "never"),
    required=("connective",),
    narrower_kinds=("thresholds",),
)
# A threshold above every probability, even one that rounds to 1.
NEVER = 2.0
# By connective, or by connective and tag, as `threshold_key` writes them.
Thresholds = Mapping[str, float]
# A context is compared by its words and pauses, so that it matches however the line was tokenised.
CONTEXT_UNIT = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+|[,.;:?!，。]")
_UNIT_OR_JOINT = re.compile(f"{CONTEXT_UNIT.pattern}|['-]")


class HouseRule(NamedTuple):
    """A row of the sheet. With a `context`, `tag` is written there. Without one, it narrows the rest of the row."""

    connective: str
    context: str = ""
    tag: str = ""
    threshold: float | None = None
    prefer: str = ""
    never: str = ""

    @property
    def cells(self) -> tuple[str, ...]:
        threshold = "" if self.threshold is None else show_threshold(self.threshold)
        return self.connective, self.context, self.tag, threshold, self.prefer, self.never


class Surroundings(NamedTuple):
    """The units of a context on each side of its connective, the nearest first."""

    before: tuple[str, ...]
    after: tuple[str, ...]


class RulesSheet(NamedTuple):
    """Rules with the lines on which they stand, so that a message can name a row."""

    path: StrPath
    lines: dict[HouseRule, int]

    @property
    def rules(self) -> tuple[HouseRule, ...]:
        return tuple(self.lines)

    def error(self, rule: HouseRule, problem: str) -> MtconnError:
        return bad_line(self.path, self.lines[rule], problem)


def read_rules(path: StrPath, connectives: Collection[str], tag_set: TagSet, inventory: Inventory) -> RulesSheet:
    """A sheet for a model that labels these `connectives`, finds them by its `inventory`, and writes the `tag_set`."""
    lines: dict[HouseRule, int] = {}
    # What each row has settled, with its line.
    settled: dict[object, tuple[object, int]] = {}
    for row in RULES.read(path):
        rule = _rule(row, connectives, tag_set)
        for subject, value in _claims(row, rule, inventory):
            first_value, first_line = settled.setdefault(subject, (value, row.line))
            if first_value != value:
                other = "its own cells" if first_line == row.line else f"line {first_line}"
                raise row.error(f"this rule for {rule.connective} contradicts {other}; keep one of the two")
        lines.setdefault(rule, row.line)
    return RulesSheet(path, lines)


def name_of(rule: HouseRule) -> str:
    return f"the rule for “{rule.context}”"


def write_rules(path: StrPath, rules: Iterable[HouseRule]) -> None:
    RULES.write(path, [rule.cells for rule in rules])


def show_threshold(value: float) -> str:
    return "never" if value > 1 else f"{value:g}"


def threshold_key(connective: str, tag: str = "") -> str:
    return f"{connective}_{tag}" if tag else connective


def threshold_for(thresholds: Thresholds, connective: str, tag: str) -> float:
    """A tag's own threshold comes before its word's."""
    return thresholds.get(threshold_key(connective, tag), thresholds.get(connective, 0.0))


def thresholds_of(rules: Iterable[HouseRule]) -> dict[str, float]:
    return {threshold_key(rule.connective, rule.tag): rule.threshold for rule in rules if rule.threshold is not None}


def overruled(thresholds: Thresholds, newer: Thresholds) -> dict[str, float]:
    """A word's new threshold holds for all its tags, except those that are never written."""
    kept = {key: value for key, value in thresholds.items() if value >= NEVER or key.partition("_")[0] not in newer}
    return kept | dict(newer)


def surroundings_in(rule: HouseRule, inventory: Inventory) -> Iterator[Surroundings]:
    """For each use of the connective in a context, as it is typed and with its contractions written out."""
    for context in dict.fromkeys([rule.context, in_full(rule.context, inventory.language)]):
        units = _UNIT_OR_JOINT.findall(as_word(context))
        for span in inventory.find(units):
            if span.connective == rule.connective:
                before = [unit for unit in reversed(units[: span.start]) if unit not in ("'", "-")]
                after = [unit for unit in units[span.end :] if unit not in ("'", "-")]
                yield Surroundings(tuple(before), tuple(after))


def ruled_lexicon(lexicon: Lexicon, tag_set: TagSet, rules: Sequence[HouseRule]) -> Lexicon:
    """The lexicon with the rules' preferences and bans in its weights. A ban overrules a preference."""
    for rule in rules:
        if rule.prefer:
            lexicon = lexicon.preferring(rule.connective, rule.prefer, _preferred_tags(rule, lexicon, tag_set), tag_set)
    for rule in rules:
        if rule.never:
            lexicon = lexicon.without(rule.connective, rule.never, _tags_meant(rule, tag_set))
    return lexicon


def check_translations(sheet: RulesSheet, lexicon: Lexicon, tag_set: TagSet) -> None:
    """Refuse a rule that the lexicon cannot follow, or after which a tag has no translation."""
    preferences = [rule._replace(never="") for rule in sheet.rules if rule.prefer]
    preferring = ruled_lexicon(lexicon, tag_set, preferences)
    left = ruled_lexicon(lexicon, tag_set, sheet.rules)
    lost = preferring.weighted(tag_set) - left.weighted(tag_set)
    translated = preferring.weighted(tag_set)
    for rule in reversed(sheet.rules):
        word = rule.connective
        if rule.context and rule.tag != NOT_CONNECTIVE and (word, rule.tag) not in translated:
            raise sheet.error(
                rule, f"the lexicon has no translation for {word} as {rule.tag}; prefer one in another row"
            )
        if rule.prefer:
            _check_preference(sheet, rule, lexicon, left, tag_set)
        if rule.never and not preferring.listing(word, rule.never):
            spellings = [form for each in lexicon.translations if each.connective == word for form in each.forms]
            if nearest := get_close_matches(rule.never, spellings, n=1, cutoff=0.85):
                raise sheet.error(rule, f"{rule.never!r} is no translation of {word}; write {nearest[0]!r}")
        for tag in _tags_meant(rule, tag_set) if rule.never else ():
            if (word, tag) in lost:
                raise sheet.error(rule, f"this leaves {word} as {tag} no translation; prefer another, or drop the row")


def _check_preference(sheet: RulesSheet, rule: HouseRule, lexicon: Lexicon, ruled: Lexicon, tag_set: TagSet) -> None:
    tags = _preferred_tags(rule, lexicon, tag_set)
    if not tags:
        raise sheet.error(rule, f"the lexicon has no tag for {rule.prefer!r}; write one under tag")
    listed = ruled.listing(rule.connective, rule.prefer)
    if not listed or not any(listed.weights.get(tag) == 1 for tag in tags):
        raise sheet.error(rule, f"another rule for {rule.connective} contradicts this one; keep one of the two")


def _tags_meant(rule: HouseRule, tag_set: TagSet) -> list[str]:
    """A row without a tag also holds for the tags of plain `mtconn-tag`, which every folder knows."""
    if rule.tag:
        return [rule.tag]
    return [*tag_set.tags_of(rule.connective), *default_tag_set(tag_set.language).tags_of(rule.connective)]


def _preferred_tags(rule: HouseRule, lexicon: Lexicon, tag_set: TagSet) -> list[str]:
    """Without a tag, a translation is preferred wherever the lexicon already offers it."""
    if rule.tag:
        return [rule.tag]
    listed = lexicon.listing(rule.connective, rule.prefer)
    weights = listed.weights_in(tag_set) if listed else {}
    return [tag for tag in tag_set.tags_of(rule.connective) if weights.get(tag)]


def _rule(row: SheetRow, connectives: Collection[str], tag_set: TagSet) -> HouseRule:
    for name in row.cells.keys() - RULES.columns:
        if row[name] and (nearest := get_close_matches(name, RULES.columns, n=1, cutoff=0.75)):
            raise row.error(f"no column is named {name}; write {nearest[0]} in the header")
    connective = as_listed(row["connective"])
    if connective not in connectives:
        known = get_close_matches(connective, connectives, n=1) or sorted(connectives)[:20]
        raise row.error(f"the model has no connective {connective!r}; write {' or '.join(known)}, or check --model")
    tag = row["tag"].upper()
    tags = [*tag_set.tags_of(connective), NOT_CONNECTIVE] if row["context"] else tag_set.tags_of(connective)
    if (tag or row["context"]) and tag not in tags:
        raise row.error(f"{connective} takes no tag {tag!r} here; write one of {', '.join(tags)}")
    context = " ".join(row["context"].split())
    rule = HouseRule(connective, context, tag, _threshold(row), _translation(row, "prefer"), _translation(row, "never"))
    has_setting = rule.threshold is not None or bool(rule.prefer or rule.never)
    if context and has_setting:
        raise row.error("a row with a context only sets the tag; move the rest to a row without one")
    if not context and not has_setting:
        raise row.error("this row sets nothing; give a context, a threshold, or a translation under prefer or never")
    return rule


def _threshold(row: SheetRow) -> float | None:
    if not row["threshold"]:
        return None
    if row["threshold"].lower() == "never":
        return NEVER
    value = row.fraction("threshold")
    if value is None or value > 1:
        raise row.error(f"the threshold is {row['threshold']!r}; write a number from 0 to 1, or never")
    return value


def _translation(row: SheetRow, column: str) -> str:
    if re.search(r"[,;/|()*]", row[column]):
        raise row.error(f"{row[column]!r} is not one translation; give each a row of its own")
    return as_listed(row[column])


def _claims(row: SheetRow, rule: HouseRule, inventory: Inventory) -> Iterator[tuple[object, object]]:
    """What a rule settles, and how. Two rules contradict each other if they settle one thing in two ways."""
    if rule.context:
        places = list(surroundings_in(rule, inventory))
        if not places:
            problem = f"the model finds no {rule.connective!r} in this context"
            raise row.error(f"{problem}; include the word, outside fixed phrases that are never tagged")
        yield from (((rule.connective, place), rule.tag) for place in places)
    if rule.threshold is not None:
        yield (rule.connective, rule.tag, "threshold"), rule.threshold
    if rule.prefer and rule.tag:
        yield (rule.connective, rule.tag, "prefer"), rule.prefer
