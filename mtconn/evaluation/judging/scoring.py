"""The score of filled judging sheets, and how far the judges agree."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from itertools import combinations

from mtconn.arguments import check_list
from mtconn.errors import MtconnError, describe
from mtconn.evaluation.items import BETTER, EQUAL, WORSE
from mtconn.evaluation.judging.sheets import IDENTICAL, KEY, SHEET
from mtconn.evaluation.metrics import Delta
from mtconn.files.display import percent, table
from mtconn.files.places import real_path
from mtconn.files.reading import StrPath
from mtconn.files.sheets import SheetRow

_SAME = ("same", "=", "equal")
AUTOMATIC = "automatic"
# By the name of an item.
Verdicts = dict[str, str]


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
    # Only two ASCII columns are read, so it does not matter in which code page Excel saved the others.
    for row in SHEET.read(sheet, errors="replace"):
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
