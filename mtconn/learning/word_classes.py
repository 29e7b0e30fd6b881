"""Word classes induced from text: words that have the same neighbours share a class."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

_CLASSES = 64
_CLASSED_WORDS = 8000
_NEIGHBOUR_WORDS = 250
_DIMENSIONS = 50
_FEWEST_USES = 5


def induce_classes(sentences: Sequence[Sequence[str]]) -> dict[str, str]:
    """A class for each frequent word. Numbers are left out: features know them by their digits."""
    counts = Counter(word for words in sentences for word in words)
    frequent = [word for word, count in counts.most_common(_CLASSED_WORDS) if count >= _FEWEST_USES]
    classed = [word for word in frequent if not word[0].isdigit()]
    if len(classed) <= 2 * _CLASSES:
        return {}

    rows = {word: row for row, word in enumerate(classed)}
    columns = {word: column for column, word in enumerate(frequent[:_NEIGHBOUR_WORDS])}
    left, right = np.zeros((2, len(rows), len(columns)), dtype=np.float32)
    for (first, second), count in Counter(pair for words in sentences for pair in pairwise(words)).items():
        if first in rows and second in columns:
            right[rows[first], columns[second]] = count
        if second in rows and first in columns:
            left[rows[second], columns[first]] = count

    # Square roots of shares keep "the" and the comma from deciding every distance.
    profiles = np.sqrt(np.hstack([normalize(left, "l1"), normalize(right, "l1")]))
    vectors, strengths, _ = randomized_svd(profiles, _DIMENSIONS, random_state=0)
    points = normalize(vectors * strengths)
    importance = np.sqrt([counts[word] for word in classed])
    distinct = len(np.unique(points.round(3), axis=0))
    clusters = KMeans(min(_CLASSES, distinct), n_init=1, random_state=0).fit_predict(points, sample_weight=importance)
    return {word: str(cluster) for word, cluster in zip(classed, clusters, strict=True)}
