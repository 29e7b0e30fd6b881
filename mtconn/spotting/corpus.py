"""Translation spotting over a whole parallel corpus."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from mtconn.alignment.aligner import Pair, align
from mtconn.alignment.bitext import Bitext
from mtconn.files.display import percent, table
from mtconn.files.reading import StrPath
from mtconn.files.writing import protect_inputs
from mtconn.spotting.labels import LabelRow, write_labels
from mtconn.spotting.lexicon import Lexicon, Translation, load_lexicon
from mtconn.spotting.spotter import spot
from mtconn.text.connectives import ConnectiveSpan
from mtconn.text.tags import COMPOSITE

# Connectives are common words, so the aligner learns them from few pairs.
ALIGNER_SAMPLE = 30_000
_UNLISTED_SHOWN = 8
_UNLISTED_KEPT = 5000


@dataclass
class SpottingReport:
    """How each connective was translated. `unlisted` holds linked words that the lexicon lacks."""

    occurrences: Counter[str] = field(default_factory=Counter)
    found: Counter[Translation] = field(default_factory=Counter)
    unlisted: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def __str__(self) -> str:
        return "\n\n".join(map(self._section, sorted(self.occurrences))) or "no connectives found"

    def _section(self, connective: str) -> str:
        total = self.occurrences[connective]
        found = [(t, count) for t, count in self.found.most_common() if t.connective == connective]
        unlabelled = total - sum(count for translation, count in found if translation.sense)
        rows = [(t.forms[0], COMPOSITE.join(t.senses), count, percent(count, total)) for t, count in found]
        common = self.unlisted[connective].most_common(_UNLISTED_SHOWN)
        return (
            f"{connective}: {total} occurrences, {unlabelled / total:.1%} unlabelled\n"
            f"{table(['translation', 'senses', 'count', '%'], rows, digits=1)}\n"
            f"linked but not listed: {', '.join(f'{words} ({count})' for words, count in common) or 'none'}"
        )

    def add(self, pair: Pair, span: ConnectiveSpan, translation: Translation | None) -> None:
        """Count one occurrence."""
        self.occurrences[span.connective] += 1
        if translation:
            self.found[translation] += 1
            return
        linked = sorted({j for i, j in pair.links if span.start <= i < span.end})
        unlisted = self.unlisted[span.connective]
        if linked:
            unlisted[" ".join(pair.target.words[j] for j in linked)] += 1
        if len(unlisted) > _UNLISTED_KEPT:
            self.unlisted[span.connective] = Counter(dict(unlisted.most_common(_UNLISTED_KEPT // 2)))


def spot_pair(lexicon: Lexicon, pair: Pair) -> Iterator[tuple[ConnectiveSpan, Translation | None]]:
    """Each connective of a sentence pair with its translation, where one is found."""
    for span in lexicon.inventory.find(pair.source.words):
        hit = spot(lexicon, span, len(pair.source.words), pair.target.words, pair.links)
        yield span, hit.translation if hit else None


def spot_corpus(
    corpus: Bitext, output: StrPath, *, target: StrPath = "fr", counted_lexicon: StrPath | None = None
) -> SpottingReport:
    """Label each connective with the sense of its translation, and write a label file.

    `counted_lexicon` names a file for a copy of the lexicon with this corpus's counts.
    """
    protect_inputs([output, counted_lexicon], [*corpus.paths, target])
    lexicon = load_lexicon(target)
    report = SpottingReport()

    def labels() -> Iterator[LabelRow]:
        pairs = corpus.pairs(lexicon.language, lexicon.inventory.may_occur)
        for pair in pairs if corpus.alignment else align(pairs, ALIGNER_SAMPLE):
            for span, translation in spot_pair(lexicon, pair):
                report.add(pair, span, translation)
                sense, form = (translation.sense, translation.forms[0]) if translation else (None, "")
                yield LabelRow(pair.line, pair.source, span, sense, form, " ".join(pair.target.tokens))

    write_labels(output, labels(), lexicon.notes())
    if counted_lexicon:
        counted = (replace(translation, count=report.found[translation]) for translation in lexicon.translations)
        Lexicon(counted, lexicon.language, lexicon.source_language).save(counted_lexicon)
    return report
