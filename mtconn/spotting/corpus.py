"""Translation spotting over a whole parallel corpus."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mtconn.alignment.aligner import Pair
from mtconn.alignment.bitext import Bitext
from mtconn.arguments import check_type
from mtconn.files.display import percent, table
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs
from mtconn.spotting.labels import LabelRow, write_labels
from mtconn.spotting.lexicon import Lexicon, Translation, lexicon_file, load_lexicon
from mtconn.spotting.linking import with_needed_links
from mtconn.spotting.spotter import spot_all
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import COMPOSITE

log = logging.getLogger(__name__)
_UNLISTED_SHOWN = 8
_UNLISTED_KEPT = 5000
# The right lexicon finds most translations.
LEAST_SHARE_FOUND = 0.15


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
        """Count one occurrence."""
        self.occurrences[span.connective] += 1
        if translation:
            self.found[translation] += 1
            return
        linked = sorted({target for source, target in pair.links if span.start <= source < span.end})
        unlisted = self.unlisted[span.connective]
        if linked:
            unlisted[" ".join(pair.target.words[position] for position in linked)] += 1
        if len(unlisted) > _UNLISTED_KEPT:
            self.unlisted[span.connective] = Counter(dict(unlisted.most_common(_UNLISTED_KEPT // 2)))


def spot_pair(lexicon: Lexicon, pair: Pair) -> Iterator[tuple[ConnectiveSpan, Translation | None]]:
    """Each connective of a sentence pair with its translation, where one is found."""
    spans = lexicon.inventory.find(pair.source.words)
    if not spans:
        return
    hits = spot_all(lexicon, spans, len(pair.source.words), pair.target.words, pair.links)
    for span, hit in zip(spans, hits, strict=True):
        yield span, hit.translation if hit else None


def spot_corpus(
    corpus: Bitext, output: StrPath, *, target: StrPath = "fr", counted_lexicon: StrPath | None = None
) -> SpottingReport:
    """Label each connective with the sense of its translation, and write a label file.

    `counted_lexicon` names a file for a copy of the lexicon with this corpus's counts.
    """
    check_type("corpus", corpus, Bitext)
    protect_inputs([output, counted_lexicon], [*corpus.paths, lexicon_file(target)])
    lexicon = load_lexicon(target)
    report = SpottingReport()
    write_labels(output, _labels(corpus, lexicon, report), lexicon.notes())
    _warn_of_wrong_language(report, lexicon, target)
    if counted_lexicon:
        counted = [replace(translation, count=report.found[translation]) for translation in lexicon.translations]
        Lexicon(counted, lexicon.language, lexicon.source_language).save(counted_lexicon)
    return report


def _labels(corpus: Bitext, lexicon: Lexicon, report: SpottingReport) -> Iterator[LabelRow]:
    pairs = corpus.pairs(lexicon.language, lexicon.inventory.may_occur, lexicon.source_language)
    if not corpus.aligned:
        pairs = with_needed_links(lexicon, pairs)
    for pair in pairs:
        for span, translation in spot_pair(lexicon, pair):
            report.add(pair, span, translation)
            target = " ".join(pair.target.tokens)
            if translation:
                yield LabelRow(pair.line, pair.source, span, translation.sense, translation.forms[0], target)
            else:
                yield LabelRow(pair.line, pair.source, span, None, "", target)


def _warn_of_wrong_language(report: SpottingReport, lexicon: Lexicon, target: StrPath) -> None:
    if not report.occurrences:
        log.warning(
            "warning: the source has none of the connectives of the lexicon %s; "
            "check that it is in that lexicon's source language (%s), and untagged",
            target,
            lexicon.source_language,
        )
        return
    listed = sum(report.occurrences[connective] for connective in lexicon.senses)
    # A weak translation such as `si` is a word of many languages.
    found = sum(count for translation, count in report.found.items() if not translation.weak)
    if found < LEAST_SHARE_FOUND * listed:
        log.warning(
            "warning: the lexicon %s finds the translation of only %d of %d connectives; "
            "check --target, and that the two sides match line for line",
            target,
            found,
            listed,
        )
