"""What was learnt about each word, for a person to check."""

import re
from dataclasses import dataclass, field
from textwrap import fill

from jinja2 import Environment, FileSystemLoader

from mtconn.io.display import table
from mtconn.io.lines import DATA, StrPath
from mtconn.io.outputs import write_lines
from mtconn.learning.translations import Use
from mtconn.lexicon.lexicon import Hit
from mtconn.text.casing import capitalise
from mtconn.text.tokens import Sentence, split_tokens, unescape

_SHOWN_TRANSLATIONS = 6
_SHOWN_WORDS = 8
_WIDTH = 120
# The spaces that a tokeniser puts around punctuation and apostrophes.
_TOKENISERS_SPACE = re.compile(r" (?=[,.)%]|'\w)|(?<=\w') |(?<=\() ")


@dataclass(frozen=True)
class Example:
    """A sentence in three parts, with the word in the middle. Its translation has three parts too."""

    before: str
    word: str
    after: str
    target_before: str
    translation: str
    target_after: str

    def __str__(self) -> str:
        source = _excerpt(self.before, self.word, self.after, _SHOWN_WORDS)
        target = _excerpt(self.target_before, self.translation, self.target_after, _SHOWN_WORDS // 2)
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

    `sampled` of its `uses` were learnt from, and each of these was held out once.
    `tagged` counts the held-out uses that reached the `threshold`. `better` and `worse` count those whose translation
    the tag mended or spoilt, beside a baseline that knows the neighbouring words.
    A `shipped` word has the tags and the classifier of the model `en`, and needs no such trial.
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
    shipped: bool = False

    @property
    def written_tags(self) -> list[str]:
        return [sense.tag for sense in self.senses if sense.written]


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
        return [word for word in self.words if word.dropped and not word.sampled]

    @property
    def summary(self) -> str:
        better = sum(word.better for word in self.kept)
        worse = sum(word.worse for word in self.kept)
        shipped = sum(word.shipped for word in self.kept)
        corpus = f"{self.pairs:,} {self.source_language}-{self.target_language} pairs"
        parts = [f"{len(self.kept)} of {len(self.words)} words get tags, from {corpus}."]
        if shipped:
            parts.append(f"{shipped} of them have the tags of the model en.")
        if shipped < len(self.kept):
            parts.append(
                f"On held-out lines, the new tags make an estimated {better:,} translations better and {worse:,} worse."
            )
        return " ".join(parts)

    def __str__(self) -> str:
        parts = [_described(word) for word in self.kept if word.uses]
        if self.dropped:
            rows = [(word.word, word.uses, word.dropped) for word in self.dropped]
            parts.append(table(["dropped", "uses", "why"], rows))
        if self.rare:
            counts = [f"{word.word} {word.uses}" for word in self.rare if word.uses]
            if unseen := len(self.rare) - len(counts):
                counts.append(f"{unseen} with none")
            parts.append(fill(f"Dropped with {self.rare[0].dropped}: {', '.join(counts)}", _WIDTH))
        return "\n\n".join([*parts, self.summary])


def example_of(use: Use, hit: Hit) -> Example:
    source_parts = _cut(use.pair.source, use.span.start, use.span.end)
    target_parts = _cut(use.pair.target, hit.start, hit.end)
    return Example(*source_parts, *target_parts)


def _cut(sentence: Sentence, start: int, end: int) -> list[str]:
    """The text before, within and after a span. Each part is detokenised."""
    tokens = split_tokens(capitalise(sentence.line))
    parts = tokens[:start], tokens[start:end], tokens[end:]
    return [_TOKENISERS_SPACE.sub("", unescape(" ".join(part))) for part in parts]


def _excerpt(before: str, word: str, after: str, size: int) -> str:
    return " ".join([*before.split()[-size:], f"[{word}]", *after.split()[:size]])


def _described(word: WordReport) -> str:
    if word.shipped:
        grounds = "tags of en"
    else:
        grounds = f"of {word.sampled:,} held out, {word.tagged:,} tagged, {word.better:,} better, {word.worse:,} worse"
    lines = [f"{word.word}: {word.uses:,} uses, threshold {word.threshold}; {grounds}"]
    for sense in word.senses:
        if sense.translations:
            note = "" if sense.written else " (never sure enough to write)"
            lines.append(f"  {sense.tag}{note}: {sense.commonest}")
            lines += [f"    {example}" for example in sense.examples]
    return "\n".join(lines)


def write_learning_page(path: StrPath, report: LearningReport) -> None:
    template = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template("learning.html")
    write_lines(path, [template.render(report=report)])
