"""Translation spotting over a whole parallel corpus."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from mtconn.errors import check_type, describe
from mtconn.io.display import percent, table
from mtconn.io.lines import StrPath
from mtconn.io.outputs import protect_inputs
from mtconn.lexicon.labels import LabelRow, write_labels
from mtconn.lexicon.lexicon import Lexicon, Translation, choose_lexicon
from mtconn.lexicon.spotter import Spotter
from mtconn.text.bitext import Bitext, Row, peek
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.languages import LanguagePair, check_language
from mtconn.text.links import Pair, align
from mtconn.text.tags import COMPOSITE

log = logging.getLogger(__name__)
_UNLISTED_SHOWN = 8
_UNLISTED_KEPT = 5000

# Connectives are common words, so the aligner learns them from few pairs.
_ALIGNER_SAMPLE = 20_000


@dataclass
class SpottingReport:
    """How each connective was translated. `unlisted` holds linked words that the lexicon lacks."""

    occurrences: Counter[str] = field(default_factory=Counter)
    found: Counter[Translation] = field(default_factory=Counter)
    unlisted: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def __str__(self) -> str:
        return "\n\n".join(map(self._section, sorted(self.occurrences))) or "no connectives found"

    def _section(self, connective: str) -> str:
        total = unlabelled = self.occurrences[connective]
        rows = []
        for translation, count in self.found.most_common():
            if translation.connective == connective:
                rows.append((translation.forms[0], COMPOSITE.join(translation.senses), count, percent(count, total)))
                if translation.sense:
                    unlabelled -= count
        unlisted = [f"{words} ({count})" for words, count in self.unlisted[connective].most_common(_UNLISTED_SHOWN)]
        return (
            f"{connective}: {total} occurrences, {unlabelled / total:.1%} unlabelled\n"
            f"{table(['translation', 'senses', 'count', '%'], rows, digits=1)}\n"
            f"linked but not listed: {', '.join(unlisted) or 'none'}"
        )

    def add(self, pair: Pair, span: ConnectiveSpan, translation: Translation | None) -> None:
        self.occurrences[span.connective] += 1
        if translation:
            self.found[translation] += 1
            return
        linked = sorted(set(span.linked(pair.links)))
        unlisted = self.unlisted[span.connective]
        if linked:
            unlisted[" ".join(pair.target.words[position] for position in linked)] += 1
        if len(unlisted) > _UNLISTED_KEPT:
            self.unlisted[span.connective] = Counter(dict(unlisted.most_common(_UNLISTED_KEPT // 2)))


def spot_pair(lexicon: Lexicon, pair: Pair) -> Iterator[tuple[ConnectiveSpan, Translation | None]]:
    spotter = Spotter(lexicon, len(pair.source.words), pair.target.words, pair.links)
    for span in lexicon.inventory.find(pair.source.words):
        hit = spotter.spot(span)
        yield span, hit.translation if hit else None


def spot_corpus(
    corpus: Bitext, output: StrPath, *, target: StrPath | None = None, counted_lexicon: StrPath | None = None
) -> SpottingReport:
    """Label each connective with the sense of its translation, and write a label file.

    `counted_lexicon` names a file for a copy of the lexicon with this corpus's counts.
    """
    check_type("corpus", corpus, Bitext)
    protect_inputs([output, counted_lexicon], [*corpus.paths, target])
    lexicon, rows = read_with_lexicon(corpus, target, LanguagePair())
    report = SpottingReport()
    write_labels(output, _labels(corpus, rows, lexicon.required(), report), lexicon.notes())
    if not report.occurrences:
        log.warning("warning: %s has none of the lexicon's connectives; is it untagged?", describe(corpus.source))
    if counted_lexicon:
        counted = [replace(translation, count=report.found[translation]) for translation in lexicon.translations]
        Lexicon(counted, lexicon.languages).save(counted_lexicon)
    return report


def read_with_lexicon(
    corpus: Bitext, target: StrPath | None, languages: LanguagePair, own: Lexicon | None = None
) -> tuple[Lexicon, Iterator[tuple[int, Row]]]:
    """The lexicon for a corpus, whose languages are checked, and its rows as they are held."""
    languages = choose_lexicon(target, languages, own).languages if target or own else languages
    first_rows, rows = peek(corpus.held_rows(languages._replace(source=languages.source or "en")))
    sources, targets = ([row[side] for _, row in first_rows] for side in (0, 1))
    lexicon = choose_lexicon(target, languages, own, targets)
    check_language(corpus.source, sources, lexicon.source_language, "check the order of the files, and the model")
    check_language(corpus.target or corpus.source, targets, lexicon.languages.target, "mend --target")
    return lexicon, rows


def _labels(
    corpus: Bitext, rows: Iterable[tuple[int, Row]], lexicon: Lexicon, report: SpottingReport
) -> Iterator[LabelRow]:
    wanted = ((number, row) for number, row in rows if lexicon.inventory.may_occur(row[0]))
    pairs = corpus.pairs(lexicon.languages, wanted)
    for pair in pairs if corpus.aligned else align(pairs, _ALIGNER_SAMPLE):
        for span, translation in spot_pair(lexicon, pair):
            report.add(pair, span, translation)
            sense, words = (translation.sense, translation.forms[0]) if translation else (None, "")
            yield LabelRow(pair.line, pair.source, span, sense, words, " ".join(pair.target.tokens))
