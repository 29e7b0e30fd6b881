"""ΔConnectives by people: a blind sheet, its key, and the score of filled sheets."""

import hashlib
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import BETTER, EQUAL, WORSE, Comparison, Item
from mtconn.evaluation.metrics import Delta
from mtconn.files.display import percent, table
from mtconn.files.reading import StrPath
from mtconn.files.sheets import SheetFormat, SheetRow
from mtconn.text.tokens import unescape

_SHEET = SheetFormat(
    "judging sheet", 1, ("item", "better", "connective", "source", "a", "b", "reference"), ("item", "better")
)
_KEY_COLUMNS = ("item", "line", "connective", "system", "automatic")
_KEY = SheetFormat("judging key", 1, _KEY_COLUMNS, _KEY_COLUMNS)
_INSTRUCTION = "Which translation renders the marked connective better? Write A or B or same under better."
_SAME = ("same", "=", "equal")
AUTOMATIC = "automatic"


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
    """`overall` and `connectives` count each item once, by majority; a tie is equal."""

    items: int
    unjudged: int
    overall: Delta
    connectives: dict[str, Delta]
    judges: dict[str, Delta]
    agreement: list[Agreement]
    delta_form: str = "human"

    def __str__(self) -> str:
        deltas = {"all": self.overall} | self.connectives | self.judges
        return "\n\n".join(
            [
                f"ΔConnectives as judged in the sheets: {self.items} items, {self.unjudged} without a judgement",
                table(["", "+/=/−", "sign p"], [(name, str(d), d.p_value) for name, d in deltas.items()], digits=3),
                table(
                    ["between", "and", "items", "agreement %", "kappa"],
                    [list(vars(a).values()) for a in self.agreement],
                ),
            ]
        )


def write_judging_sheet(
    comparison: Comparison, sheet: StrPath, key: StrPath, *, per_connective: int = 20, seed: int = 0
) -> int:
    """Sample occurrences of the first two systems, shuffled. Only `key` says which is which. Returns their number."""
    for path in (sheet, key):
        if path != "-" and Path(path).exists():
            raise MtconnError(f"{path} exists and may hold judgements; remove it or choose another name")
    if Path(sheet) == Path(key):
        raise MtconnError(f"{sheet} is both sheet and key; give the key a name of its own")
    chance = random.Random(seed)
    groups = comparison.by_connective().values()
    items = [item for group in groups for item in chance.sample(group, min(per_connective, len(group)))]
    chance.shuffle(items)
    rows, answers = [], []
    for item in items:
        order = chance.sample([0, 1], 2)
        outputs = (comparison.systems[system].plain[item.line] for system in order)
        connective = item.candidate.connective
        rows.append(("", connective, _marked_source(comparison, item), *outputs, comparison.reference.plain[item.line]))
        answers.append((item.line + 1, connective, "AB"[order.index(1)], item.verdict(1)))
    # The names tie a sheet to its key, and start with a letter so that no spreadsheet takes them for dates.
    batch = hashlib.sha256(repr(rows).encode()).hexdigest()[:5]
    names = [f"s{batch}-{number}" for number in range(1, len(rows) + 1)]
    _KEY.write(key, [(name, *row) for name, row in zip(names, answers, strict=True)])
    _SHEET.write(sheet, [(name, *row) for name, row in zip(names, rows, strict=True)], [_INSTRUCTION])
    return len(rows)


def score_judging_sheets(sheets: Sequence[StrPath], key: StrPath) -> JudgingReport:
    """Score filled sheets, one for each judge."""
    answers = {row["item"].lower(): _checked(row) for row in _KEY.read(key)}
    judges = {str(sheet): _verdicts(sheet, answers, key) for sheet in sheets}
    majority = {}
    for name in answers:
        if votes := Counter(verdicts[name] for verdicts in judges.values() if name in verdicts).most_common(2):
            majority[name] = EQUAL if len(votes) == 2 and votes[0][1] == votes[1][1] else votes[0][0]
    if not majority:
        raise MtconnError(f"{sheets[0]}: no judgements; write A, B or same in the column named better")
    connectives = sorted({answers[name]["connective"] for name in majority})
    everyone = judges | {AUTOMATIC: {name: row["automatic"].lower() for name, row in answers.items()}}
    return JudgingReport(
        len(answers),
        len(answers) - len(majority),
        Delta.of(majority.values()),
        {c: Delta.of(v for name, v in majority.items() if answers[name]["connective"] == c) for c in connectives},
        {judge: Delta.of(verdicts.values()) for judge, verdicts in judges.items()},
        [_agreement(one, other, everyone[one], everyone[other]) for one, other in combinations(everyone, 2)],
    )


def _marked_source(comparison: Comparison, item: Item) -> str:
    tokens, (_, start, end, _) = comparison.source.sentences[item.line].tokens, item.candidate
    return unescape(" ".join([*tokens[:start], f"[[{' '.join(tokens[start:end])}]]", *tokens[end:]]))


def _checked(row: SheetRow) -> SheetRow:
    if row["system"].upper() not in ("A", "B") or row["automatic"].lower() not in (BETTER, EQUAL, WORSE):
        raise row.error("the key has been changed; use it as mtconn-delta wrote it")
    return row


def _verdicts(sheet: StrPath, answers: dict[str, SheetRow], key: StrPath) -> dict[str, str]:
    verdicts: dict[str, str] = {}
    # Only two ASCII columns are read, so it does not matter in which code page Excel saved the others.
    for row in _SHEET.read(sheet, errors="replace"):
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


def _agreement(first: str, second: str, one: dict[str, str], other: dict[str, str]) -> Agreement:
    from sklearn.metrics import cohen_kappa_score

    names = sorted(one.keys() & other.keys())
    left, right = [one[name] for name in names], [other[name] for name in names]
    kappa = float(cohen_kappa_score(left, right)) if len({*left, *right}) > 1 else None
    return Agreement(first, second, len(names), percent(sum(one[n] == other[n] for n in names), len(names)), kappa)
