"""A vocabulary, and word vectors from counts of neighbours, for a network to start from."""

from collections import Counter
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mtconn.features.window import PLACEHOLDERS, Vocabulary, ending_entry

WORDS = 9000
ENDINGS = 300
CONTEXTS = 1500
DIMENSIONS = 96
OFFSETS = (-2, -1, 1, 2)


def vocabulary_of(texts: list[list[str]]) -> Vocabulary:
    """The commonest words, each text counting equally, and the commonest endings of the others."""
    shares: Counter[str] = Counter()
    for text in texts:
        shares.update({word: count / len(text) for word, count in Counter(text).items()})
    ranked = [word for word, _ in shares.most_common() if not word[:1].isdigit() and word not in PLACEHOLDERS]
    endings = Counter(word[-length:] for word in ranked[WORDS:] for length in (1, 2, 3))
    rare = [ending_entry(letters) for letters, _ in endings.most_common(ENDINGS)]
    return Vocabulary([*PLACEHOLDERS, *rare, *ranked[:WORDS]])


def vectors_of(texts: list[list[str]], vocabulary: Vocabulary) -> np.ndarray:
    """Positive pointwise mutual information of each word with its neighbours, reduced by an SVD."""
    text = np.fromiter(map(vocabulary.__getitem__, chain.from_iterable(texts)), np.int32)
    size = len(vocabulary)
    contexts = np.argsort(-np.bincount(text), kind="stable")[:CONTEXTS]
    blocks = []
    for offset in OFFSETS:
        pairs = sparse.csr_matrix((np.ones(len(text), np.float32), (text, np.roll(text, -offset))), (size, size))
        blocks.append(pairs[:, contexts])
    counts = sparse.hstack(blocks).tocoo()
    of_word, of_context = counts.sum(axis=1).A1, counts.sum(axis=0).A1 ** 0.75
    expected = of_word[counts.row] * of_context[counts.col] / of_context.sum()
    counts.data = np.log(counts.data / expected).clip(min=0)
    directions, strengths, _ = randomized_svd(normalize(counts.tocsr()), DIMENSIONS, random_state=0)
    return normalize(directions * np.sqrt(strengths)).astype(np.float32)
