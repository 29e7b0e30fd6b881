"""ΔConnectives by people: a blind sheet with its key, the score of filled sheets, and how far the judges agree."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import combinations
from pathlib import Path

from mtconn.errors import MtconnError, check_count, check_list, check_type, describe
from mtconn.evaluation.comparison import Comparison
from mtconn.evaluation.items import BETTER, EQUAL, WORSE, Item
from mtconn.evaluation.scores import Delta
from mtconn.evaluation.texts import characters_of
from mtconn.io.display import percent, table
from mtconn.io.lines import StrPath
from mtconn.io.outputs import protect_inputs, real_path
from mtconn.io.sheets import SheetFormat, SheetRow
from mtconn.text.tokens import unescape

_SHEET_COLUMNS = ("item", "better", "connective", "source", "a", "b", "reference")
SHEET = SheetFormat("judging sheet", 1, _SHEET_COLUMNS, ("item", "better"))
_KEY_COLUMNS = ("item", "line", "connective", "system", "automatic")
# Version 2 adds rows whose system is IDENTICAL, and leaves `automatic` empty where there is no verdict.
KEY = SheetFormat("judging key", 2, _KEY_COLUMNS, _KEY_COLUMNS)
IDENTICAL = "identical"
_INSTRUCTION = "Which translation renders the marked connective better? Write A or B or same under better."

_SAME = ("same", "=", "equal")
AUTOMATIC = "automatic"
# By the name of an item.
Verdicts = dict[str, str]


def write_judging_sheet(
    comparison: Comparison, sheet: StrPath, key: StrPath, *, per_connective: int = 20, seed: int = 0
) -> int:
    """Sample occurrences that the first two systems translate differently, shuffled. Returns their number.

    Only `key` says which system is which. It also lists the identical pairs that the sampling passed over.
    """
    check_type("comparison", comparison, Comparison)
    check_count("per_connective", per_connective)
    if not isinstance(seed, int):
        raise MtconnError(f"seed is {seed!r}; give a whole number")
    if len(comparison.systems) < 2:
        raise MtconnError("a judging sheet compares two outputs; give the baseline's and the system's")
    protect_inputs([sheet, key], comparison.files)
    for path in (sheet, key):
        if path != "-" and Path(path).is_file():
            raise MtconnError(f"{path} exists and may hold judgements; remove it or choose another name")
    if sheet == key:
        raise MtconnError(f"{sheet} is both sheet and key; give the key a name of its own")
    chance = random.Random(seed)
    differing, identical = _sample(comparison, per_connective, chance)
    if not differing:
        raise MtconnError("the two outputs differ on no line with a connective; there is nothing to judge")
    rows, answers = [], []
    for item in differing:
        system_is_first = chance.random() < 0.5
        rows.append(_row(comparison, item, system_is_first))
        answers.append(_answer(comparison, item, "A" if system_is_first else "B"))
    answers += [_answer(comparison, item, IDENTICAL) for item in identical]
    # The names tie a sheet to its key, and start with a letter so that no spreadsheet takes them for dates.
    batch = "s" + hashlib.sha256(repr(rows).encode()).hexdigest()[:5]
    KEY.write(key, _named(batch, answers))
    try:
        SHEET.write(sheet, _named(batch, rows), [_INSTRUCTION])
    except BaseException:
        # A key without its sheet would stand in the way of the next try.
        if key != "-" and Path(key).is_file():
            Path(key).unlink()
        raise
    return len(rows)


def _sample(comparison: Comparison, per_connective: int, chance: random.Random) -> tuple[list[Item], list[Item]]:
    """Draw each connective's occurrences until enough differ, so that the identical ones keep their true share."""
    baseline, system = comparison.systems[:2]
    lines = {item.line for item in comparison.items}
    changed = {line for line in lines if system.differs(baseline, line)}
    differing: list[Item] = []
    identical: list[Item] = []
    for items in comparison.by_connective().values():
        chance.shuffle(items)
        wanted = len(differing) + per_connective
        for item in items:
            if item.line not in changed:
                identical.append(item)
            elif len(differing) < wanted:
                differing.append(item)
            else:
                break
    chance.shuffle(differing)
    return differing, identical


def _row(comparison: Comparison, item: Item, system_is_first: bool) -> tuple[object, ...]:
    baseline, system = (text.plain[item.line] for text in comparison.systems[:2])
    first, second = (system, baseline) if system_is_first else (baseline, system)
    reference = comparison.reference.plain[item.line] if comparison.references else ""
    source = comparison.source.lines[item.line]
    start, end = characters_of(comparison.source.offsets(item.line), item.span.start, item.span.end)
    marked = unescape(f"{source[:start]}[[{source[start:end]}]]{source[end:]}")
    return "", item.span.connective, marked, first, second, reference


def _answer(comparison: Comparison, item: Item, system: str) -> tuple[object, ...]:
    automatic = ""
    if comparison.references and comparison.lexicon and comparison.has_senses(item):
        automatic = EQUAL if system == IDENTICAL else item.verdict(1)
    return item.line + 1, item.span.connective, system, automatic


def _named(batch: str, rows: list[tuple[object, ...]]) -> list[tuple[object, ...]]:
    return [(f"{batch}-{number}", *row) for number, row in enumerate(rows, 1)]


@dataclass
class Agreement:
    """Between two judges, or a judge and the automatic form. `kappa` is Cohen's."""

    first: str
    second: str
    items: int
    percent: float | None
    kappa: float | None


@dataclass
class JudgingReport:
    """`overall` and `connectives` count each item once, by majority; a tie is equal.

    The `identical` items were on no sheet. They count as equal, except in `agreement`.
    """

    items: int
    unjudged: int
    overall: Delta
    connectives: dict[str, Delta]
    judges: dict[str, Delta]
    agreement: list[Agreement]
    delta_form: str = "human"
    identical: int = 0

    def __str__(self) -> str:
        deltas = [("all", self.overall), *self.connectives.items(), *self.judges.items()]
        sections = [
            f"ΔConnectives as judged in the sheets: {self.items} items, "
            f"{self.identical} translated identically, {self.unjudged} without a judgement",
            table(["", "+/=/−", "sign p"], [(name, str(delta), delta.p_value) for name, delta in deltas], digits=3),
        ]
        if self.agreement:
            sections.append(table(["between", "and", "items", "agreement %", "kappa"], map(astuple, self.agreement)))
        return "\n\n".join(sections)


def score_judging_sheets(sheets: Sequence[StrPath], key: StrPath) -> JudgingReport:
    """Score filled sheets, one for each judge."""
    _check_sheets(sheets)
    answers = _read_key(key)
    identical = {name: EQUAL for name, row in answers.items() if row["system"].lower() == IDENTICAL}
    asked = {name: row for name, row in answers.items() if name not in identical}
    judges = {describe(sheet): _verdicts(sheet, asked, key) for sheet in sheets}
    if not any(judges.values()):
        raise MtconnError(f"{describe(sheets[0])}: no judgements; write A, B or same in the column named better")
    decided = _majority(list(judges.values())) | identical
    by_connective = defaultdict(list)
    for name, verdict in decided.items():
        by_connective[answers[name]["connective"]].append(verdict)
    automatic = {name: row["automatic"].lower() for name, row in asked.items() if row["automatic"]}
    raters = [*judges.items(), (AUTOMATIC, automatic)] if automatic else list(judges.items())
    return JudgingReport(
        items=len(answers),
        unjudged=len(answers) - len(decided),
        overall=Delta.of(decided.values()),
        connectives={connective: Delta.of(by_connective[connective]) for connective in sorted(by_connective)},
        judges={judge: Delta.of((verdicts | identical).values()) for judge, verdicts in judges.items()},
        agreement=[_agreement(*one, *other) for one, other in combinations(raters, 2)],
        identical=len(identical),
    )


def _check_sheets(sheets: Sequence[StrPath]) -> None:
    check_list("sheets", sheets)
    if not sheets:
        raise MtconnError("sheets is empty; give a filled sheet for each judge")
    for one, other in combinations(sheets, 2):
        if real_path(one) == real_path(other):
            raise MtconnError(f"{describe(other)} is given twice, which would double its votes; give each sheet once")


def _read_key(key: StrPath) -> dict[str, SheetRow]:
    answers = {}
    for row in KEY.read(key):
        name = row["item"].lower()
        is_whole = row["system"].lower() in ("a", "b", IDENTICAL) and name not in answers
        if not is_whole or row["automatic"].lower() not in (BETTER, EQUAL, WORSE, ""):
            raise row.error("the key has been changed; use it as mtconn-delta wrote it")
        answers[name] = row
    return answers


def _verdicts(sheet: StrPath, answers: dict[str, SheetRow], key: StrPath) -> Verdicts:
    verdicts: Verdicts = {}
    for row in SHEET.read(sheet):
        name, choice = row["item"].lower(), row["better"].lower()
        if name not in answers:
            raise row.error(f"{key} has no item {row['item']!r}; give the key that was written with this sheet")
        if name in verdicts:
            raise row.error(f"item {name} is judged twice; keep one row, and one sheet for each judge")
        if choice in _SAME:
            verdicts[name] = EQUAL
        elif choice in ("a", "b"):
            verdicts[name] = BETTER if choice == answers[name]["system"].lower() else WORSE
        elif choice:
            raise row.error(f"{row['better']!r} is no judgement; write A, B or same")
    return verdicts


def _majority(judges: list[Verdicts]) -> Verdicts:
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for verdicts in judges:
        for name, verdict in verdicts.items():
            votes[name][verdict] += 1
    majority = {}
    for name, counts in votes.items():
        leading = [verdict for verdict, count in counts.items() if count == max(counts.values())]
        majority[name] = leading[0] if len(leading) == 1 else EQUAL
    return majority


def _agreement(first: str, one: Verdicts, second: str, other: Verdicts) -> Agreement:
    from sklearn.metrics import cohen_kappa_score

    names = sorted(one.keys() & other.keys())
    left, right = [one[name] for name in names], [other[name] for name in names]
    agreeing = sum(one[name] == other[name] for name in names)
    kappa = float(cohen_kappa_score(left, right)) if len({*left, *right}) > 1 else None
    return Agreement(first, second, len(names), percent(agreeing, len(names)), kappa)
