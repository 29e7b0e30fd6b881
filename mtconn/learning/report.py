"""What was learnt about each word, for a person to check."""

from dataclasses import dataclass, field
from textwrap import fill

from jinja2 import Environment, FileSystemLoader

from mtconn.io.display import table
from mtconn.io.lines import DATA, StrPath
from mtconn.io.outputs import write_lines

_SHOWN_TRANSLATIONS = 6
_SHOWN_WORDS = 8
_WIDTH = 120


@dataclass(frozen=True)
class Example:
    """A held-out use, with a few words on each side, and the words around its translation."""

    before: str
    word: str
    after: str
    target_before: str
    translation: str
    target_after: str

    def __str__(self) -> str:
        source = f"{self.before} [{self.word}] {self.after}".strip()
        target = f"{self.target_before} [{self.translation}] {self.target_after}".strip()
        return f"{source}  =>  {target}"


@dataclass(frozen=True)
class SenseReport:
    """A group of translations, each with its count. It is `written` as a tag if the classifier is ever sure of it."""

    tag: str
    translations: dict[str, int]
    written: bool = False
    examples: list[Example] = field(default_factory=list)

    @property
    def commonest(self) -> str:
        shown = list(self.translations.items())[:_SHOWN_TRANSLATIONS]
        more = ", ..." if len(self.translations) > len(shown) else ""
        return ", ".join(f"{translation} {count}" for translation, count in shown) + more


@dataclass(frozen=True)
class WordReport:
    """`dropped` says why the model leaves a word alone, and is None for a word that it keeps.

    `sampled` of its `uses` were learnt from, and each was held out once. Of those, `tagged` reached the
    `threshold`, which made the translation `better` or `worse` than a baseline that knows the neighbouring words.
    """

    word: str
    uses: int
    sampled: int = 0
    dropped: str | None = None
    senses: list[SenseReport] = field(default_factory=list)
    threshold: float | None = None
    tagged: int = 0
    better: int = 0
    worse: int = 0


@dataclass(frozen=True)
class LearningReport:
    """Every word that was tried: those kept, by their gain, and then those dropped, by their uses."""

    source_language: str
    target_language: str
    pairs: int
    words: list[WordReport]

    @property
    def kept(self) -> list[WordReport]:
        return [word for word in self.words if not word.dropped]

    @property
    def dropped(self) -> list[WordReport]:
        return [word for word in self.words if word.dropped and word.sampled]

    @property
    def rare(self) -> list[WordReport]:
        return [word for word in self.words if not word.sampled]

    @property
    def summary(self) -> str:
        better, worse = sum(word.better for word in self.kept), sum(word.worse for word in self.kept)
        return (
            f"{len(self.kept)} of {len(self.words)} words get tags, from {self.pairs:,} {self.source_language}-"
            f"{self.target_language} pairs. "
            f"By an estimate on held-out lines, {better:,} translations get better and {worse:,} worse."
        )

    def __str__(self) -> str:
        parts = [_described(word) for word in self.kept]
        if self.dropped:
            rows = [(word.word, word.uses, word.dropped) for word in self.dropped]
            parts.append(table(["dropped", "uses", "why"], rows))
        if self.rare:
            counts = [f"{word.word} {word.uses}" for word in self.rare if word.uses]
            if unseen := len(self.rare) - len(counts):
                counts.append(f"{unseen} with none")
            parts.append(fill(f"Dropped with {self.rare[0].dropped}: {', '.join(counts)}", _WIDTH))
        return "\n\n".join([*parts, self.summary])


def example_of(source: list[str], span: tuple[int, int], target: list[str], place: tuple[int, int]) -> Example:
    """The use at the source tokens `span`, whose translation is at the target tokens `place`."""
    return Example(*_excerpt(source, *span, _SHOWN_WORDS), *_excerpt(target, *place, _SHOWN_WORDS // 2))


def _excerpt(words: list[str], start: int, end: int, size: int) -> tuple[str, str, str]:
    return " ".join(words[max(0, start - size) : start]), " ".join(words[start:end]), " ".join(words[end : end + size])


def _described(word: WordReport) -> str:
    lines = [
        f"{word.word}: {word.uses:,} uses, threshold {word.threshold}; of {word.sampled:,} held out, "
        f"{word.tagged:,} tagged, {word.better:,} better, {word.worse:,} worse"
    ]
    for sense in word.senses:
        lines.append(f"  {sense.tag}{'' if sense.written else ' (never sure enough to write)'}: {sense.commonest}")
        lines += [f"    {example}" for example in sense.examples]
    return "\n".join(lines)


def write_learning_page(path: StrPath, report: LearningReport) -> None:
    template = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template("learning.html")
    write_lines(path, [template.render(report=report)])
