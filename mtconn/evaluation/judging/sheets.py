"""A blind sheet on which people compare two systems, and the key that says which is which."""

import hashlib
import random
from collections.abc import Iterator
from pathlib import Path

from mtconn.arguments import check_count
from mtconn.errors import MtconnError
from mtconn.evaluation.comparison import Comparison, check_comparison
from mtconn.evaluation.items import EQUAL, Item
from mtconn.evaluation.texts import characters_of
from mtconn.files.reading import StrPath
from mtconn.files.sheets import SheetFormat
from mtconn.files.writing import protect_inputs
from mtconn.text.tokens import unescape

SHEET = SheetFormat(
    "judging sheet", 1, ("item", "better", "connective", "source", "a", "b", "reference"), ("item", "better")
)
_KEY_COLUMNS = ("item", "line", "connective", "system", "automatic")
# Version 2 adds rows whose system is IDENTICAL, and leaves `automatic` empty where there is no verdict.
KEY = SheetFormat("judging key", 2, _KEY_COLUMNS, _KEY_COLUMNS)
IDENTICAL = "identical"
_INSTRUCTION = "Which translation renders the marked connective better? Write A or B or same under better."


def write_judging_sheet(
    comparison: Comparison, sheet: StrPath, key: StrPath, *, per_connective: int = 20, seed: int = 0
) -> int:
    """Sample occurrences that the first two systems translate differently, shuffled. Returns their number.

    Only `key` says which system is which. It also lists the identical pairs that the sampling passed over.
    """
    check_comparison(comparison)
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
    start, end = characters_of(comparison.source.offsets(item.line), item.candidate.start, item.candidate.end)
    marked = unescape(f"{source[:start]}[[{source[start:end]}]]{source[end:]}")
    return "", item.candidate.connective, marked, first, second, reference


def _answer(comparison: Comparison, item: Item, system: str) -> tuple[object, ...]:
    automatic = ""
    if comparison.references and comparison.lexicon:
        automatic = EQUAL if system == IDENTICAL else item.verdict(1)
    return item.line + 1, item.candidate.connective, system, automatic


def _named(batch: str, rows: list[tuple[object, ...]]) -> Iterator[tuple[object, ...]]:
    for number, row in enumerate(rows, 1):
        yield f"{batch}-{number}", *row
