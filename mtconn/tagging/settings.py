"""How text is to be tagged."""

import re
from dataclasses import dataclass

from mtconn.arguments import check_choice, check_probability, check_type
from mtconn.classifier.model import Model
from mtconn.classifier.storage import DEFAULT_MODEL, load_model, model_file
from mtconn.errors import MtconnError
from mtconn.files.places import files_named_in
from mtconn.files.reading import StrPath
from mtconn.spotting.lexicon import DEFAULT_TARGET, lexicon_file
from mtconn.tagging.decision import TagDecision
from mtconn.tagging.formats import FORMATS
from mtconn.tagging.writer import LabelledLines, Writer
from mtconn.text.delimiter import BAR


@dataclass(frozen=True)
class Tagging:
    """Everything that decides how text is tagged; see `Tagger` and `mtconn-tag --help`.

    `raw` text is tokenised first, and truecased with `truecase_model`. With `keep_text` it comes out as it went in,
    but for the tags. Both imply `raw`. With `context`, each line is read after the one before, up to a blank line.
    `translator` is a decoder's shell command and `translations` a file of its output: `pt-plus` needs one of them.
    `factor_delimiter` is the system's `[factor-delimiter]`.
    """

    model: StrPath = DEFAULT_MODEL
    format: str = "suffix"
    threshold: float | None = None
    thresholds: StrPath | None = None
    all_labels: bool = False
    target: StrPath = DEFAULT_TARGET
    raw: bool = False
    truecase_model: StrPath | None = None
    translator: str | None = None
    translations: StrPath | None = None
    keep_text: bool = False
    context: bool = False
    factor_delimiter: str = BAR

    def __post_init__(self) -> None:
        check_choice("format", self.format, FORMATS)
        if self.threshold is not None:
            check_probability("threshold", self.threshold)
        if self.translator and self.translations:
            raise MtconnError("both a translator and its translations are given; keep one of them")
        if self.keep_text and self.format not in ("suffix", "jsonl"):
            raise MtconnError(f"the {self.format} format is tokenised; leave out --keep-text, or use suffix or jsonl")
        if self.truecase_model or self.keep_text:
            object.__setattr__(self, "raw", True)
        if self.factor_delimiter != BAR:
            self._check_delimiter()

    def _check_delimiter(self) -> None:
        if not re.fullmatch(r"[^\w\s]+", self.factor_delimiter):
            raise MtconnError(f"the factor delimiter is {self.factor_delimiter!r}; give marks other than _, such as ++")
        if self.format == "xml":
            raise MtconnError("XML options work only with | between factors; use another --format")

    @property
    def files(self) -> list[StrPath | None]:
        """The files that these settings may read."""
        named = [self.thresholds, self.truecase_model, self.translations]
        return [model_file(self.model), lexicon_file(self.target), *named, *files_named_in(self.translator)]

    @property
    def language(self) -> str:
        """The code of the language that the model labels."""
        return load_model(self.model).language

    def write(self, lines: list[str], labels: list[list[TagDecision]]) -> list[str]:
        """Tokenised lines, with what a `Tagger` decided for them, in the chosen format."""
        plain = lines if self.raw else None
        return writer_for(self, load_model(self.model)).write(LabelledLines(lines, labels, plain))


def given_or_default(tagging: Tagging | None) -> Tagging:
    """The settings that a function's `tagging` argument stands for."""
    if tagging is None:
        return Tagging()
    check_type("tagging", tagging, Tagging)
    return tagging


def writer_for(settings: Tagging, model: Model) -> Writer:
    """What writes the chosen format."""
    lexicon = model.lexicon_for(settings.target) if settings.format == "xml" else None
    return Writer(settings.format, lexicon, settings.keep_text, settings.factor_delimiter)
