"""Files that are not plain sentences. Each is read as its sentences where that is one step, or else refused."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from mtconn.errors import MtconnError
from mtconn.evaluation.lazy_lines import mapped, sample_of
from mtconn.text.forms import SAMPLE_LINES, refuse_xml
from mtconn.text.tokens import is_factored, split_tokens, surface

_SEPARATOR = "|||"
_LINKS = re.compile(r"(\s*\d+-\d+\b)*\s*")
_LEADING_NUMBER = re.compile(r"\d{1,9}(?=\s)")
# Fewer lines may well start with consecutive numbers by chance.
_FEWEST_NUMBERED = 3

# What most lines of a file start with, and what to say then.
_REFUSED = {
    r"\d+ \|\|\| .* \|\|\| ": "an n-best list; give the best translation of each sentence, alone on its line",
    r"[STHDP]-\d+\t": "a fairseq log; give the text of its D- or H- lines, sorted by their number",
    r"\s*</?(seg|doc|DOC|tu|tuv|trans-unit)[\s>]": "SGML or XML; give its text alone, one sentence a line",
    r'\s*\{\s*"[^"]*"\s*:': "JSON; give its text alone, one sentence a line",
    r"""\[(['"]).*\1, ['"].*\]$""": "lists of tokens; give each sentence with spaces between its tokens",
    r"\(\(\(['\"]": "a word lattice; give the text that it was made from",
    r"\s*\d+-\d+(\s+\d+-\d+)+\s*$": "word links; give them with --alignment or --reference-alignment",
    r"-\d+\.\d+\s": "text with the decoder's score before each sentence; give the sentences alone",
}
# What a single line among the first gives away.
_REFUSED_AT_SIGHT = {
    r"[\d:,.]{9,12} --> [\d:,.]{9,12}": "a subtitle file; give its text alone, one sentence a line",
    r'msgstr "': "a gettext catalogue; give its text alone, one sentence a line",
    r"1(\t[^\t]+){9}$": "a CoNLL file; give its text alone, one sentence a line",
    r"(BEST TRANSLATION|Translating): ": "Moses's log; give its standard output alone, without 2>&1",
}


class _Annotation(NamedTuple):
    """Something that a tool adds to a sentence. Word links do not count it, unless it `shifts_tokens`."""

    name: str
    sign: re.Pattern[str]
    remove: Callable[[str], str]
    shifts_tokens: bool = False


def _deleted(name: str, sign: str, pattern: str, shifts_tokens: bool = False) -> _Annotation:
    return _Annotation(name, re.compile(sign), partial(re.compile(pattern).sub, ""), shifts_tokens)


def _join_sentence_pieces(line: str) -> str:
    return line.replace(" ", "").replace("▁", " ").strip()


# As Moses writes them with -t, and with -tt.
_SEGMENT = r" ?\|\d+-\d+(,[^|]*)?\|(?= |$)|^\|lm=\([^|]*\| ?"
_SPECIAL_TOKEN = r"^(<pad> ?|</?s> ?)+| ?</s>(?= ?<pad>|\s*$)| ?<pad>"
_ANNOTATIONS = (
    _deleted("phrase boundaries", _SEGMENT, _SEGMENT),
    _deleted("marks on unknown words", r"\|UNK\|UNK", r"(\|UNK)+\b"),
    _deleted("sentence markers", r"^<pad>|</s>( ?<pad>)*\s*$", _SPECIAL_TOKEN, shifts_tokens=True),
    _deleted("subword pieces", r"[^\s@]@@ \S", r"@@( |$)", shifts_tokens=True),
    _deleted("subword pieces", r"\w ##[^\W\d]", r" ##(?=\w)", shifts_tokens=True),
    _deleted("subword pieces", "￭", " ?￭ ?", shifts_tokens=True),
    _Annotation("subword pieces", re.compile(r"^▁"), _join_sentence_pieces, shifts_tokens=True),
)


class Content(NamedTuple):
    """A file's sentences, with the word links that came in it or with it, and the names of what was `removed`."""

    lines: Sequence[str]
    links: Sequence[str] | None
    removed: list[str]


def content_of(name: str, lines: Sequence[str], links: Sequence[str] | None = None) -> Content:
    """The sentences in a file's lines."""
    _refuse_other_forms(name, lines)
    removed = []
    if _has_links_appended(name, sample_of(lines)):
        if links is None:
            links = mapped(lambda line: line.partition(_SEPARATOR)[2], lines)
        lines = mapped(lambda line: line.partition(_SEPARATOR)[0].rstrip(), lines)
    sample = sample_of(lines)
    for annotation in _ANNOTATIONS:
        if not any(map(annotation.sign.search, sample)):
            continue
        if annotation.shifts_tokens and links is not None:
            raise MtconnError(f"{name} has {annotation.name}; remove them and align the words, or give no links")
        lines = mapped(annotation.remove, lines)
        sample = sample_of(lines)
        removed.append(annotation.name)
    if _mostly(sample, _has_factors):
        lines = mapped(_without_factors, lines)
        removed.append("factors")
    return Content(lines, links, removed)


def reference_columns(name: str, lines: Sequence[str], source: Sequence[str]) -> list[Sequence[str]]:
    """The references in a file: one, or several with tabs between them as sacrebleu takes them."""
    _refuse_listed_forms(name, lines)
    if not _has_columns(sample_of(lines)):
        return [lines]
    widths = {line.count("\t") + 1 for line in lines if line.strip()}
    if len(widths) > 1:
        raise MtconnError(f"{name} has more tabs on some lines than on others; give each reference a file of its own")
    columns = [mapped(partial(_cell, column), lines) for column in range(widths.pop())]
    for column in columns:
        sample = sample_of(column)
        if sample == sample_of(source) or not sample or all(map(_is_label, sample)):
            raise MtconnError(f"{name} has a column that is no translation; give the reference alone, as cut -f does")
    return list(columns)


def _cell(column: int, line: str) -> str:
    return line.split("\t")[column] if line.strip() else ""


def _is_label(cell: str) -> bool:
    """Whether a cell is a number or an identifier such as `doc1-17`."""
    return len(cell.split()) == 1 and cell.isascii() and any(map(str.isdigit, cell))


def _refuse_other_forms(name: str, lines: Sequence[str]) -> None:
    _refuse_listed_forms(name, lines)
    if _has_columns(sample_of(lines)):
        raise MtconnError(f"{name} has columns with tabs between them; give the sentences alone, as cut -f does")
    if _is_numbered(lines[:SAMPLE_LINES]):
        raise MtconnError(f"{name} has a number before each sentence; give the sentences alone")


def _refuse_listed_forms(name: str, lines: Sequence[str]) -> None:
    first_lines = lines[:SAMPLE_LINES]
    refuse_xml(name, first_lines)
    for pattern, form in _REFUSED_AT_SIGHT.items():
        if any(map(re.compile(pattern).match, first_lines)):
            raise MtconnError(f"{name} looks like {form}")
    sample = sample_of(lines)
    for pattern, form in _REFUSED.items():
        if _mostly(sample, re.compile(pattern).match):
            raise MtconnError(f"{name} looks like {form}")


def _has_links_appended(name: str, sample: list[str]) -> bool:
    """Whether lines are as Moses's -print-alignment-info writes them."""
    if not sample or not all(_SEPARATOR in line for line in sample):
        return False
    if all(_LINKS.fullmatch(line.partition(_SEPARATOR)[2]) for line in sample):
        return True
    if len(sample) == 1:
        # One sentence may hold the bars as text.
        return False
    raise MtconnError(f"{name} has fields with {_SEPARATOR} between them; give the sentences alone")


def _has_columns(sample: list[str]) -> bool:
    return bool(sample) and all("\t" in line.strip() for line in sample)


def _is_numbered(lines: Sequence[str]) -> bool:
    numbers = []
    for line in lines:
        number = _LEADING_NUMBER.match(line)
        if not number:
            return False
        numbers.append(int(number[0]))
    counts_up = all(second == first + 1 for first, second in pairwise(numbers))
    return len(numbers) >= _FEWEST_NUMBERED and numbers[0] <= 1 and counts_up


def _has_factors(line: str) -> bool:
    return "|" in line and is_factored(split_tokens(line))


def _without_factors(line: str) -> str:
    return " ".join(map(surface, split_tokens(line)))


def _mostly(sample: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(1 for line in sample if test(line)) > len(sample)
