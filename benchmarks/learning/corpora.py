"""The corpora of the benchmark: tokenised, truecased and aligned once, for both directions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import DATA, MODEL
from moses_scripts.experiment.preparation import is_trainable
from moses_scripts.experiment.steps import Call, Steps
from mtconn.io.lines import in_chunks, read_parallel
from mtconn.io.outputs import write_lines, write_parallel
from mtconn.io.scratch import Scratch
from mtconn.text.bitext import Bitext
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Aligner, format_links
from mtconn.text.preparation import tokeniser

TRAIN = "train"


class Part(NamedTuple):
    """Lines `start` to `stop` of the files DATA/`stem`.LANGUAGE.gz."""

    stem: str
    start: int = 0
    stop: int | None = None


@dataclass(frozen=True)
class Corpus:
    """`sets` has the training text first, and then the held-out sets."""

    languages: tuple[str, str]
    sets: Mapping[str, list[Part]]

    @property
    def name(self) -> str:
        return "-".join(self.languages)


FRENCH = Corpus(
    ("en", "fr"),
    {
        TRAIN: [Part("en-fr/europarl-2010"), Part("en-fr/europarl-2011")],
        "tune-europarl": [Part("en-fr/europarl-dev"), Part("en-fr/europarl-2009", 100_000, 106_000)],
        "tune-news": [Part("en-fr/news-test2008"), Part("en-fr/newstest2009")],
        "europarl": [Part("en-fr/europarl-test")],
        "news": [Part(f"en-fr/newstest{year}") for year in (2010, 2011, 2012)],
    },
)
GERMAN = Corpus(
    ("en", "de"),
    {
        TRAIN: [Part("en-de/europarl-comtrans"), *(Part(f"en-de/newstest{year}") for year in range(2015, 2020))],
        "news": [Part("en-de/newstest2010"), Part("en-de/newstest2012")],
    },
)
# The Chinese data has no test set, so the end of the WMT text is held out.
_CHINESE_HELD_OUT = 19_309
CHINESE = Corpus(
    ("zh", "en"),
    {
        TRAIN: [
            Part("en-zh/wmt", 0, _CHINESE_HELD_OUT),
            Part("en-zh/newscomm"),
            Part("en-zh/un"),
            Part("en-zh/tico19"),
        ],
        "news": [Part("en-zh/wmt", _CHINESE_HELD_OUT)],
    },
)


def prepare(steps: Steps, corpus: Corpus) -> tuple[Path, Path]:
    """A folder with SET.LANGUAGE for each set, and one with SET.links."""
    files = [path for parts in corpus.sets.values() for part in parts for path in _files(part, corpus)]
    texts = steps.run(f"{corpus.name}-texts", files, Call(_tokenise, (corpus,)))
    return texts, steps.run(f"{corpus.name}-links", [texts], Call(_align, (corpus, texts)))


def _files(part: Part, corpus: Corpus) -> list[Path]:
    return [DATA / f"{part.stem}.{language}.gz" for language in corpus.languages]


def _tokenise(folder: Path, corpus: Corpus) -> None:
    for name, parts in corpus.sets.items():
        rows = chain.from_iterable(_tokenised(part, corpus) for part in parts)
        paths = [folder / f"{name}.{language}" for language in corpus.languages]
        write_parallel(paths, (row for row in rows if is_trainable(*row)) if name == TRAIN else rows)


def _tokenised(part: Part, corpus: Corpus) -> Iterator[tuple[str, str]]:
    """Truecased where the shared Moses model has a truecaser, to suit its language model; else in lower case."""
    casers = [MODEL / f"truecase-model.{language}.gz" for language in corpus.languages]
    truecased = all(caser.exists() for caser in casers)
    first, second = (
        tokeniser(language, str(caser) if truecased else None)
        for language, caser in zip(corpus.languages, casers, strict=True)
    )
    for one, other in islice(read_parallel(*_files(part, corpus)), part.start, part.stop):
        yield (first(one), second(other)) if truecased else (first(one).lower(), second(other).lower())


def _align(folder: Path, corpus: Corpus, texts: Path) -> None:
    """The references are aligned for scoring, but the aligner does not learn from them."""
    sets = {name: Bitext(*(texts / f"{name}.{language}" for language in corpus.languages)) for name in corpus.sets}
    aligner = Aligner(Scratch(sets[TRAIN].pairs(LanguagePair())))
    for name, bitext in sets.items():
        pairs = chain.from_iterable(map(aligner.linked, in_chunks(bitext.pairs(LanguagePair()))))
        write_lines(folder / f"{name}.links", (format_links(pair.links) for pair in pairs))
