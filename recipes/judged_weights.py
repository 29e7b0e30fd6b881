"""Set a shipped lexicon's weights by evidence: judged_weights.py LANGUAGE ENGLISH TRANSLATION

For each of `en`'s tags, it counts new weights in the corpus. The wide tuning set is then translated with the old
weights and with the new, and the judge compares both with the baseline. Each tag keeps its old weights, takes the
new ones, or loses them all, so that its word stays bare.

A weight of 0 is never raised. It marks a translation that people write for the tag but that Moses would misuse,
and counting a corpus cannot show that.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from benchmarks.whole_system import WIDE, Method, WholeSystem
from mtconn import Bitext, Tagger
from mtconn.io.display import table
from mtconn.io.lines import in_chunks, shipped_or_own
from mtconn.lexicon.lexicon import Lexicon, Translation, linked_hit, load_lexicon
from mtconn.text.links import Pair, align
from recipes.judged_thresholds import LEAST_SAVING, Use, WordAndTag, judged_uses, worth

# The corpus says nothing of a translation with fewer uses than this.
FEWEST_USES = 10
LEAST_WEIGHT = 0.01
ALIGNER_SAMPLE = 30_000
# This recipe never changes the weights of these words, because a model read their changes and found the judge wrong.
# The judge prefers a word's usual translation even in the wrong sense: "während" for "while", "encore" for "yet".
# It also hardly notices a missing conjunction, such as the "que" in "avant la guerre a fini".
SETTLED_WORDS = {
    "fr": {"before", "until", "while", "yet"},
    "de": {"after", "while"},
}

# For each word and tag, the weight of each of its translations.
Weights = dict[WordAndTag, dict[Translation, float]]


def linked_pairs(corpus: Bitext, lexicon: Lexicon, tagger: Tagger) -> Iterator[Pair]:
    rows = corpus.held_rows(lexicon.languages)
    wanted = ((number, row) for number, row in rows if tagger.model.inventory.may_occur(row[0]))
    return align(corpus.pairs(lexicon.languages, wanted), ALIGNER_SAMPLE)


def tags_by_translation(corpus: Bitext, lexicon: Lexicon) -> dict[Translation, Counter[str]]:
    """How often `en` gives each tag to a word that has this translation."""
    tagger = Tagger("en", threshold=0)
    counts: dict[Translation, Counter[str]] = defaultdict(Counter)
    for pairs in in_chunks(linked_pairs(corpus, lexicon, tagger)):
        lines = [" ".join(pair.source.tokens) for pair in pairs]
        for pair, decisions in zip(pairs, tagger.label_all(lines, raw=False), strict=True):
            for decision in decisions:
                linked = decision.span.linked(pair.links)
                hit = linked_hit(lexicon.hits(decision.connective, pair.target.words), linked)
                if hit and decision.tag:
                    counts[hit.translation][decision.tag] += 1
    return counts


def counted_weights(counts: Mapping[Translation, Counter[str]]) -> Weights:
    """A translation's weight for a tag is the share of its uses that got that tag.

    Each tag's weights are then scaled, so that the highest is 1.
    """
    shares: Weights = defaultdict(dict)
    for translation, tags in counts.items():
        for tag, weight in translation.weights.items():
            if weight and tags.total() >= FEWEST_USES:
                shares[translation.connective, tag][translation] = tags[tag] / tags.total()
    weights: Weights = {}
    for word_and_tag, own in shares.items():
        if highest := max(own.values()):
            weights[word_and_tag] = {each: max(LEAST_WEIGHT, round(own[each] / highest, 2)) for each in own}
    return weights


def no_weights(lexicon: Lexicon, word: str, tag: str) -> dict[Translation, float]:
    return {each: 0.0 for each in lexicon.translations if each.connective == word and tag in each.weights}


def with_weights(lexicon: Lexicon, weights: Weights) -> Lexicon:
    translations = []
    for each in lexicon.translations:
        own = {tag: weights.get((each.connective, tag), {}).get(each, old) for tag, old in each.weights.items()}
        translations.append(replace(each, weights=own))
    return Lexicon(translations, lexicon.languages)


def choice(own: list[Use], counted: list[Use]) -> str:
    """Which weights a tag gets: "own", "counted" or "none". It keeps its own unless another is clearly better."""
    others = {"counted": worth(counted), "none": 0.0}
    best = max(others, key=others.__getitem__)
    return best if others[best] - worth(own) >= LEAST_SAVING else "own"


def main(language: str, english: str, translation: str) -> None:
    lexicon = load_lexicon(language)
    counted = counted_weights(tags_by_translation(Bitext(english, translation, raw=True), lexicon))
    proposal = Path(f"build/counted-{language}.tsv").absolute()
    with_weights(lexicon, counted).save(proposal)

    system = WholeSystem(language, WIDE)
    own_uses = judged_uses(system.translated("default", Method()))
    counted_uses = judged_uses(system.translated("counted", Method(lexicon=proposal)))
    chosen: Weights = {}
    rows = []
    for (word, tag), own in sorted(own_uses.items()):
        other = counted_uses[word, tag] if (word, tag) in counted else own
        best = "own" if word in SETTLED_WORDS[language] else choice(own, other)
        if best == "counted":
            chosen[word, tag] = counted[word, tag]
        elif best == "none":
            chosen[word, tag] = no_weights(lexicon, word, tag)
        rows.append([f"{word}_{tag}", worth(own), worth(other), best])
    print(table(["tag", "worth with own weights", "with counted ones", "chosen"], rows, digits=1))
    with_weights(lexicon, chosen).save(shipped_or_own(language, "lexicon"))


if __name__ == "__main__":
    main(*sys.argv[1:])
