"""The aligner's error rate on the gold links of Och and Ney (2000), and its time: aligning.py"""

import re
import time
from itertools import islice

from benchmarks.common import DATA
from mtconn import Bitext
from mtconn.io.lines import read_lines
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Links, Pair, align

PAIRS = 40_000
LANGUAGES = LanguagePair("en", "fr")


def pairs_of(name: str, raw: bool) -> list[Pair]:
    corpus = Bitext(*(DATA / f"en-fr/{name}.{language}.gz" for language in LANGUAGES), raw=raw)
    return list(islice(corpus.pairs(LANGUAGES), PAIRS))


def error_rate(found: list[Links]) -> float:
    """Gold links count from 1, and `p` marks one that is only possible."""
    right = total = 0
    for links, line in zip(found, read_lines(DATA / "en-fr/hansard-naacl2003.align.gz"), strict=True):
        gold = {(int(i) - 1, int(j) - 1): kind for i, kind, j in re.findall(r"(\d+)([-p])(\d+)", line)}
        sure = {link for link, kind in gold.items() if kind == "-"}
        right += len(sure.intersection(links)) + len(gold.keys() & set(links))
        total += len(sure) + len(links)
    return 1 - right / total


if __name__ == "__main__":
    gold = pairs_of("hansard-naacl2003", raw=False)
    pairs = gold + pairs_of("europarl-2010", raw=True)
    start = time.process_time()
    found = [pair.links for pair in align(pairs, len(pairs))][: len(gold)]
    print(f"{len(pairs):,} pairs in {time.process_time() - start:.0f} CPU s; error rate {error_rate(found):.3f}")
