"""Tokenise and align the corpus of `zh`: zh_links.py ENGLISH CHINESE TOKENISED-ENGLISH TOKENISED-CHINESE LINKS

The links are sil-thot's. With them `zh` has a span F1 of 0.745 on TED-CDB's dev split, and with mtconn's own 0.714.
"""

import sys
from collections.abc import Iterator

from thot.alignment import FastAlignModel, SymmetrizationHeuristic, SymmetrizedAligner

from mtconn.io.outputs import write_parallel
from mtconn.text.bitext import Bitext
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Pair, format_links
from mtconn.text.tokens import Sentence

ROUNDS = 4
LONGEST_SENTENCE = 200
# Inflected forms share their first letters, which gives better links from less text.
STEM = 5


def stems(sentence: Sentence) -> list[str]:
    return [word[:STEM] for word in sentence.words]


def is_alignable(pair: Pair) -> bool:
    return all(0 < len(side.words) <= LONGEST_SENTENCE for side in (pair.source, pair.target))


def trained(sources: list[Sentence], targets: list[Sentence]) -> FastAlignModel:
    model = FastAlignModel()
    for source, target in zip(sources, targets, strict=True):
        model.add_sentence_pair(stems(source), stems(target))
    model.variational_bayes = True
    model.start_training()
    for _ in range(ROUNDS):
        model.train()
    model.end_training()
    return model


def aligned_rows(pairs: list[Pair]) -> Iterator[tuple[str, str, str]]:
    """Each pair's two sides, and the links on which both directions agree."""
    english = [pair.source for pair in pairs if is_alignable(pair)]
    chinese = [pair.target for pair in pairs if is_alignable(pair)]
    forward = trained(english, chinese)
    backward = trained(chinese, english)
    aligner = SymmetrizedAligner(forward, backward)
    aligner.heuristic = SymmetrizationHeuristic.INTERSECTION
    for pair in pairs:
        links = []
        if is_alignable(pair):
            _score, matrix = aligner.get_best_alignment(stems(pair.source), stems(pair.target))
            sources, targets = matrix.to_numpy().nonzero()
            links = list(zip(sources.tolist(), targets.tolist(), strict=True))
        yield pair.source.line, pair.target.line, format_links(links)


if __name__ == "__main__":
    english_text, chinese_text, *outputs = sys.argv[1:]
    corpus = Bitext(english_text, chinese_text, raw=True)
    pairs = list(corpus.pairs(LanguagePair("en", "zh")))
    write_parallel(outputs, aligned_rows(pairs))
