"""Reading the files of a comparison, which must have one line each for every sentence.

A file that holds more than sentences is read as its sentences where that is one step, or else refused.
"""

import html
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from mtconn.errors import MtconnError, describe
from mtconn.evaluation.texts import Text, mismatches, sample_of
from mtconn.io.lines import StrPath, TextInput, in_chunks, in_step, is_path, read_lines, read_saved_lines
from mtconn.io.scratch import Scratch, View, mapped
from mtconn.text.documents import EITHER, FORMATS, DocumentReader, as_line, format_of
from mtconn.text.forms import SAMPLE_LINES, refuse_structured
from mtconn.text.tokens import is_factored, without_factors

_FIELD_SEPARATOR = "|||"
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
_COLUMNS = "has columns with tabs between them; give the sentences alone, as cut -f does"
_NUMBERED = "has a number before each sentence; give the sentences alone"
# What a single line among the first gives away.
_REFUSED_AT_SIGHT = {
    r"1(\t[^\t]+){9}$": "a CoNLL file; give its text alone, one sentence a line",
    r"(BEST TRANSLATION|Translating): ": "Moses's log; give its standard output alone, without 2>&1",
}


class NamedLines(View[str]):
    """Lines that messages and reports call by a name, as they do a file."""

    def __init__(self, name: str, lines: Sequence[str]) -> None:
        super().__init__(lines.__getitem__, len(lines))
        self.name = name


class InputReader:
    """`role` names an input that is a list. `paths` are the files read so far, and `warnings` what they earned."""

    def __init__(self) -> None:
        self.paths: list[StrPath] = []
        self.warnings: list[str] = []
        self._lengths: dict[str, int] = {}
        self._references: list[Text] = []
        self._uneven: set[str] = set()
        # Those of the source. A translation may share them.
        self._forms: set[str] = set()

    def source(self, given: TextInput) -> Text:
        """Whatever `mtconn-translate` takes is a source, even a table or numbered lines."""
        text = self._read("the source", given, read_saved_lines)
        self._forms = set(_other_forms(text)) & {_COLUMNS, _NUMBERED}
        return self._sentences(text, None)

    def text(self, role: str, given: TextInput, alignment: TextInput | None = None) -> Text:
        return self._sentences(self._read(role, given), alignment)

    def references(self, role: str, given: TextInput, source: Text, alignment: TextInput | None) -> list[Text]:
        """The references in one file, which may have tabs between them as for sacrebleu. The links are to the first."""
        first, *others = _reference_columns(self._read(role, given), source)
        if others:
            self.warnings.append(f"{first.name} has tabs on every line, and is read as {1 + len(others)} references")
        texts = [self._sentences(first, alignment), *(self._sentences(other, None) for other in others)]
        self._references += texts
        self.warnings += [note for text in texts for note in mismatches(self._references[0], text)]
        return texts

    def unwrapped(self, source: Text, given: TextInput, language: str, translation: Text) -> Text:
        """A document with its paragraphs on one line each, if that is how `mtconn-translate` made this translation."""
        if len(source.lines) <= len(translation.lines):
            return source
        # It may have come through a pipe, whatever its name.
        for own_format in dict.fromkeys([format_of(given, None), EITHER, *FORMATS]):
            reader = DocumentReader(source.name, own_format, language)
            paragraphs = Scratch(map(as_line, chain.from_iterable(reader.paragraphs(in_chunks(source.lines)))))
            if len(paragraphs) == len(translation.lines):
                self.warnings.append(
                    f"{source.name} has wrapped paragraphs; line numbers are those of {translation.name}"
                )
                self._lengths[source.name] = len(paragraphs)
                return Text(source.name, paragraphs)
        return source

    def check_lengths(self) -> None:
        for _ in in_step(list(self._lengths), list(map(range, self._lengths.values()))):
            pass

    def _read(self, role: str, given: TextInput, read: Callable[[TextInput], Iterator[str]] = read_lines) -> Text:
        if given == "-" and given in self.paths:
            raise MtconnError("only one file can be standard input; give the others by name")
        if is_path(given):
            self.paths.append(given)
            role = describe(given)
        text = Text(given.name if isinstance(given, NamedLines) else role, Scratch(read(given)))
        self._lengths[text.name] = len(text.lines)
        return text

    def _sentences(self, text: Text, alignment: TextInput | None) -> Text:
        name = text.name
        lines = text.lines
        refuse_structured(name, lines[:SAMPLE_LINES])
        for form in _other_forms(text):
            if form not in self._forms:
                raise MtconnError(f"{name} {form}")
        links = None if alignment is None else self._read(f"the alignment of {name}", alignment)
        if _has_links_appended(name, text.sample):
            links = links or Text(name, mapped(lambda line: line.partition(_FIELD_SEPARATOR)[2], lines))
            lines = mapped(lambda line: line.partition(_FIELD_SEPARATOR)[0].rstrip(), lines)
        removed = []
        for annotation in _ANNOTATIONS:
            if any(map(annotation.sign.search, sample_of(lines))):
                if annotation.shifts_tokens and links:
                    raise MtconnError(f"{name} has {annotation.name}; remove them and align again, or give no links")
                lines = mapped(annotation.remove, lines)
                removed.append(annotation.name)
        if _mostly(sample_of(lines), is_factored):
            lines = mapped(without_factors, lines)
            removed.append("factors")
        if removed:
            self.warnings.append(f"{name} has {' and '.join(removed)}, and is read without them")
        sentences = Text(name, lines, links)
        sentences.uneven = self._uneven
        return sentences


class _Annotation(NamedTuple):
    """Something that a tool adds to a sentence. Word links do not count it, unless it `shifts_tokens`."""

    name: str
    sign: re.Pattern[str]
    remove: Callable[[str], str]
    shifts_tokens: bool = False


def _deleted(name: str, sign: str, pattern: str, shifts_tokens: bool = False) -> _Annotation:
    return _Annotation(name, re.compile(sign), partial(re.compile(pattern).sub, ""), shifts_tokens)


# As Moses writes them with -t, and with -tt.
_SEGMENT = r" ?\|\d+-\d+(,[^|]*)?\|(?= |$)|^\|lm=\([^|]*\| ?"
_SPECIAL_TOKEN = r"^(<pad> ?|</?s> ?)+| ?</s>(?= ?<pad>|\s*$)| ?<pad>"
# As web services write them. Those of Moses's tokeniser stay.
_ENTITY = re.compile(r"&#(?!124;|91;|93;)\w+;|&[a-zA-Z](?:acute|grave|circ|uml|cedil|tilde);")
_ANNOTATIONS = (
    _Annotation("HTML's codes", _ENTITY, partial(_ENTITY.sub, lambda entity: html.unescape(entity[0]))),
    _deleted("phrase boundaries", _SEGMENT, _SEGMENT),
    _deleted("marks on unknown words", r"\|UNK\|UNK", r"(\|UNK)+\b"),
    _deleted("sentence markers", r"^<pad>|</s>( ?<pad>)*\s*$", _SPECIAL_TOKEN, shifts_tokens=True),
    _deleted("subword pieces", r"[^\s@]@@ \S", r"@@( |$)", shifts_tokens=True),
    _deleted("subword pieces", r"\w ##[^\W\d]", r" ##(?=\w)", shifts_tokens=True),
    _deleted("subword pieces", "￭", " ?￭ ?", shifts_tokens=True),
    _Annotation(
        "subword pieces", re.compile(r"^▁"), lambda line: line.replace(" ", "").replace("▁", " ").strip(), True
    ),
)


def _reference_columns(text: Text, source: Text) -> list[Text]:
    is_table_of_references = list(_other_forms(text))[:1] == [_COLUMNS] and not _has_columns(source)
    if not is_table_of_references:
        return [text]
    widths = {line.count("\t") + 1 for line in text.lines if line.strip()}
    if len(widths) > 1:
        raise MtconnError(f"{text.name} has more tabs on some lines than on others; give a file for each reference")
    columns = [Text(text.name, mapped(partial(_cell, column), text.lines)) for column in range(widths.pop())]
    for column in columns:
        if column.sample == source.sample or all(map(_is_label, column.sample)):
            raise MtconnError(f"{text.name} has a column that is no translation; cut out the reference alone")
    return columns


def _has_columns(text: Text) -> bool:
    return bool(text.sample) and all("\t" in line.strip() for line in text.sample)


def _cell(column: int, line: str) -> str:
    return line.split("\t")[column] if line.strip() else ""


def _is_label(cell: str) -> bool:
    """Whether a cell is a number or an identifier such as `doc1-17`."""
    return len(cell.split()) == 1 and cell.isascii() and any(map(str.isdigit, cell))


def _other_forms(text: Text) -> Iterator[str]:
    """Each way in which a text is more than sentences, as the rest of a message."""
    first_lines = text.lines[:SAMPLE_LINES]
    for sign, form in _REFUSED_AT_SIGHT.items():
        if any(re.match(sign, line) for line in first_lines):
            yield f"looks like {form}"
    for sign, form in _REFUSED.items():
        if _mostly(text.sample, re.compile(sign).match):
            yield f"looks like {form}"
    if _has_columns(text):
        yield _COLUMNS
    if _is_numbered(first_lines):
        yield _NUMBERED


def _has_links_appended(name: str, sample: list[str]) -> bool:
    """Whether lines are as Moses's -print-alignment-info writes them."""
    if not sample or not all(_FIELD_SEPARATOR in line for line in sample):
        return False
    if all(_LINKS.fullmatch(line.partition(_FIELD_SEPARATOR)[2]) for line in sample):
        return True
    if len(sample) == 1:
        # One sentence may hold the bars as text.
        return False
    raise MtconnError(f"{name} has fields with {_FIELD_SEPARATOR} between them; give the sentences alone")


def _is_numbered(lines: Sequence[str]) -> bool:
    numbers = [int(match[0]) for match in map(_LEADING_NUMBER.match, lines) if match]
    return len(lines) >= _FEWEST_NUMBERED and numbers in ([*range(len(lines))], [*range(1, len(lines) + 1)])


def _mostly(sample: list[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(1 for line in sample if test(line)) > len(sample)
