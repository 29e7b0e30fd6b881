"""From a parallel corpus to a model file: which words to try, and what is kept of them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from mtconn.classifier.fitting import induce_clusters
from mtconn.classifier.linear import LinearClassifier, Profile
from mtconn.classifier.model import Model
from mtconn.classifier.storage import save_model
from mtconn.errors import MtconnError, bad_line, check_type, describe
from mtconn.io.display import progress
from mtconn.io.lines import StrPath, TextInput
from mtconn.io.outputs import protect_inputs
from mtconn.io.workers import Workers
from mtconn.learning.corpus import LearningCorpus
from mtconn.learning.report import LearningReport, WordReport, write_learning_page
from mtconn.learning.senses import LEARNING_RECIPE
from mtconn.learning.translations import Background, Use, find_translations, is_word, label_uses
from mtconn.learning.word import learn_word
from mtconn.lexicon.lexicon import Lexicon
from mtconn.text.bitext import Bitext
from mtconn.text.connectives import (
    UNSPACED_LANGUAGES,
    Inventory,
    PhraseFinder,
    listed_connectives,
    listed_languages,
    read_word_list,
)
from mtconn.text.languages import LanguagePair
from mtconn.text.links import Pair
from mtconn.text.tags import TagSet
from mtconn.text.tokens import as_listed

FEWEST_USES = 100
# The most uses that are sampled of a connective, and of any other frequent word. They bound time and memory.
_CONNECTIVE_SAMPLE = 5_000
_OTHER_SAMPLE = 2_000
# A word with this many uses has a fair chance of showing its gain.
_AMPLE_USES = 1_000
ALL_WORDS = "all"
_FREQUENT_WORDS = 500
# A source phrase counts as a connective if it stands for this share of a target connective's uses.
_LEAST_SHARE = 0.03


def learn_model(
    corpus: Bitext,
    output: StrPath,
    *,
    languages: Sequence[str],
    words: TextInput | None = None,
    html: StrPath | None = None,
    lexicon: StrPath | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> LearningReport:
    """Learn which source words are ambiguous, their tags and a classifier, and write the model to `output`.

    `languages` has the source's code and the target's. `words` is a file or list of the words to try, or "all"
    for every frequent one; by default the connectives are tried. `html` and `lexicon` name files for the report
    and for each tag's translations. The same corpus always gives the same model, whatever `jobs` and `scheduler` are.
    """
    check_type("corpus", corpus, Bitext)
    language_pair = LanguagePair.parse(languages or ())
    workers = Workers(jobs, scheduler)
    words_file = None if words == ALL_WORDS else words
    protect_inputs([output, html, lexicon], [*corpus.paths, words_file])
    named = None if words_file is None else read_words(words_file)
    if words is None:
        check_listed(language_pair)

    pairs = LearningCorpus(corpus, language_pair)
    limits = dict.fromkeys(named or connectives_of(pairs.sample, language_pair), _CONNECTIVE_SAMPLE)
    if words == ALL_WORDS:
        limits = dict.fromkeys(frequent_words(pairs.sample), _OTHER_SAMPLE) | limits
    model, report = _learn(pairs, limits, language_pair, workers)

    save_model(model, output)
    if html:
        write_learning_page(html, report)
    if lexicon and model.lexicon:
        model.lexicon.save(lexicon)
    return report


def _learn(
    corpus: LearningCorpus, limits: Mapping[str, int], languages: LanguagePair, workers: Workers
) -> tuple[Model, LearningReport]:
    source, target = languages
    assert source and target
    spellings = as_tokenised([*limits, *listed_connectives(source).connectives], source, corpus.sample)
    limits = {spellings[word]: limit for word, limit in limits.items()}
    inventory = Inventory(limits, source, hiding=spellings.values())
    reservoirs = corpus.sample_uses(inventory, limits)
    frequent = {word: uses for word, uses in reservoirs.items() if uses.offered >= FEWEST_USES}
    too_few = f"fewer than {FEWEST_USES} uses"
    rare = [WordReport(word, reservoirs[word].offered, dropped=too_few) for word in reservoirs.keys() - frequent]

    clusters = induce_clusters([pair.source.words for pair in corpus.sample])
    results = workers.map(partial(learn_word, clusters=clusters), corpus.evidence(frequent))
    tried = list(progress(results, "learning", "words"))
    report = LearningReport(source, target, corpus.size, sorted([*(word.report for word in tried), *rare], key=_rank))
    if not report.kept:
        raise MtconnError(_why_nothing(report))

    tags = {word.word: [sense.tag for sense in word.senses if sense.written] for word in report.kept}
    hiding = {phrase: () for phrase in sorted(spellings.values()) if _may_hide(phrase, inventory, tags)}
    profiles = {
        word.word: Profile([sense.tag for sense in word.senses], always_connective=False) for word in report.kept
    }
    weights = {word.report.word: word.weights for word in tried if word.weights}
    model = Model(
        TagSet.of_senses(source, hiding | tags),
        LinearClassifier(source, LEARNING_RECIPE.groups, profiles, weights, clusters),
        {word.word: word.threshold or 0 for word in report.kept},
        Lexicon([translation for word in tried for translation in word.translations], languages),
    )
    return model, report


def _rank(word: WordReport) -> tuple[bool, int, str]:
    if word.dropped:
        return True, -word.uses, word.word
    return False, word.worse - word.better, word.word


def _why_nothing(report: LearningReport) -> str:
    if not any(word.uses for word in report.words):
        return f"none of the words to try is in the source; check that it is {report.source_language}, and tokenised"
    commonest = report.words[0]
    if commonest.uses >= _AMPLE_USES:
        return (
            f"no word gains on held-out lines of these {report.pairs:,} pairs ({commonest.word}: {commonest.dropped}); "
            f"try other --words, or a corpus of {3 * report.pairs:,} pairs or more"
        )
    needed = math.ceil(report.pairs * _AMPLE_USES / commonest.uses / 1000) * 1000
    return (
        f"too little data: in {report.pairs:,} pairs, the commonest word to try ({commonest.word}) has "
        f"{commonest.uses:,} uses; a word needs at least {FEWEST_USES} and mostly {_AMPLE_USES:,}, "
        f"so give about {needed:,} pairs or more"
    )


def _may_hide(phrase: str, inventory: Inventory, kept: Collection[str]) -> bool:
    """Whether a phrase can overlap a kept word. Such uses were not learnt from, so they must not be tagged."""
    if inventory.unspaced:
        return any(set(phrase) & set(word) for word in kept)
    parts = set(re.findall(r"\w+", phrase))
    return any(parts.intersection(re.findall(r"\w+", word)) for word in kept)


def read_words(words: TextInput) -> list[str]:
    phrases = []
    for number, entry in read_word_list(words):
        if re.search(r"[|\t]", entry) or not all(map(is_word, as_listed(entry).split())):
            problem = f"{entry[:40]!r} is no word or phrase; write one a line, without digits or punctuation"
            raise bad_line(words, number, problem)
        phrases.append(as_listed(entry))
    if not phrases:
        raise MtconnError(f"{describe(words)}: no words; write one word or phrase a line")
    return phrases


def check_listed(languages: LanguagePair) -> None:
    """Refuse a language pair whose connectives cannot be found without the user's help."""
    if set(languages).isdisjoint(listed_languages()):
        raise MtconnError(
            f"neither {languages.source} nor {languages.target} has a list of connectives (there are lists for "
            f"{', '.join(listed_languages())}); name the words with --words FILE, or try --words all"
        )


def connectives_of(sample: Sequence[Pair], languages: LanguagePair) -> Sequence[str]:
    """The source language's listed connectives, or else whatever translates those of the target language."""
    return listed_connectives(languages.source).connectives or _linked_to(listed_connectives(languages.target), sample)


def frequent_words(sample: Sequence[Pair]) -> list[str]:
    counts = Counter(word for pair in sample for word in pair.source.words)
    return [word for word, _ in counts.most_common() if is_word(word)][:_FREQUENT_WORDS]


def as_tokenised(phrases: Sequence[str], language: str, sample: Sequence[Pair]) -> dict[str, str]:
    """Each phrase as the corpus mostly cuts it, since its last token will carry the tag: `d' abord` for *d'abord*."""
    spellings = {phrase: phrase for phrase in phrases}
    cuttable = [phrase for phrase in phrases if "'" in phrase or "-" in phrase]
    if language in UNSPACED_LANGUAGES or not cuttable:
        return spellings
    finder = PhraseFinder({phrase: phrase.replace(" ", "") for phrase in cuttable})
    cuts: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in sample:
        for start, end, letters in finder.find(pair.source.words):
            cuts[letters][" ".join(pair.source.words[start:end])] += 1
    for phrase in cuttable:
        if seen := cuts.get(phrase.replace(" ", "")):
            spellings[phrase] = max(seen, key=seen.__getitem__)
    return spellings


def _linked_to(target_list: Inventory, sample: Sequence[Pair]) -> list[str]:
    reversed_pairs = [Pair(line, target, source, [(j, i) for i, j in links]) for line, source, target, links in sample]
    uses: dict[str, list[Use]] = defaultdict(list)
    for pair in reversed_pairs:
        for span in target_list.find(pair.source.words):
            uses[span.connective].append(Use(pair, span))

    background = Background(reversed_pairs)
    found = set()
    for own in uses.values():
        counts = Counter(label_uses(own, find_translations(own, background, len(own) / len(sample))))
        found |= {phrase for phrase, count in counts.items() if phrase and count >= _LEAST_SHARE * len(own)}
    return sorted(found)
