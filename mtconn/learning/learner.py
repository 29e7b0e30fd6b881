"""From a parallel corpus to a model file: which words to try, and what is kept of them."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from mtconn.classifier.fitting import induce_clusters
from mtconn.classifier.linear import LinearClassifier, Profile
from mtconn.classifier.model import Model
from mtconn.classifier.storage import FRAMED_MODEL, load_model, save_model
from mtconn.errors import MtconnError, bad_line, check_type, describe
from mtconn.io.display import progress
from mtconn.io.lines import StrPath, TextInput
from mtconn.io.outputs import is_stream, protect_inputs
from mtconn.io.workers import Workers
from mtconn.learning.corpus import Evidence, LearningCorpus
from mtconn.learning.frames import count_translations, learn_weights
from mtconn.learning.report import LearningReport, WordReport, write_learning_page
from mtconn.learning.senses import LEARNING_RECIPE
from mtconn.learning.translations import Background, Use, find_translations, is_word, label_uses
from mtconn.learning.word import LearntWord, learn_word
from mtconn.lexicon.lexicon import Lexicon, choose_lexicon, load_lexicon
from mtconn.text.bitext import Bitext
from mtconn.text.connectives import (
    PDTB100,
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
    own_weights: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
) -> LearningReport:
    """Learn which source words are ambiguous, their tags and a classifier, and write the model to `output`.

    `languages` has the source's code and the target's. `words` is a file or list of the words to try, or "all"
    for every frequent one; by default the connectives are tried. `html` and `lexicon` name files for the report
    and for each tag's translations. The same corpus always gives the same model, whatever `jobs` and `scheduler` are.

    Unless a list names the words, an English source starts from the model `en`. Its tags get their weights from the
    shipped lexicon of the target language, or from the corpus if there is none or `own_weights` is set.
    """
    check_type("corpus", corpus, Bitext)
    language_pair = LanguagePair.parse(languages or ())
    workers = Workers(jobs, scheduler)
    words_file = None if words == ALL_WORDS else words
    protect_inputs([output, html, lexicon], [*corpus.paths, words_file])
    named = None if words_file is None else read_words(words_file)
    if words is None:
        check_listed(language_pair)
    if lexicon:
        _protect_edits(lexicon, output)
    start = load_model(FRAMED_MODEL) if language_pair.source == "en" and named is None else None
    if start and not own_weights:
        start = replace(start, lexicon=choose_lexicon(None, language_pair))

    pairs = LearningCorpus(corpus, language_pair)
    limits = dict.fromkeys(named or connectives_of(pairs.sample, language_pair), _CONNECTIVE_SAMPLE)
    if words == ALL_WORDS:
        limits = dict.fromkeys(frequent_words(pairs.sample), _OTHER_SAMPLE) | limits
    # Words that the user chose are tagged in any sense; the listed ones only where they are connectives.
    targets = listed_connectives(language_pair.target) if words is None else None
    model, report = _learn(
        pairs, limits, language_pair, start, targets if targets and targets.connectives else None, workers
    )

    save_model(model, output)
    if html:
        write_learning_page(html, report)
    if lexicon and model.lexicon:
        model.lexicon.save(lexicon)
    return report


def _protect_edits(sheet: StrPath, model: StrPath) -> None:
    """A sheet is replaced only while it says just what the model of the same run says."""
    if is_stream(sheet) or not Path(sheet).exists():
        return
    with suppress(MtconnError):
        own = load_model(model).lexicon
        if own and list(map(asdict, own.translations)) == list(map(asdict, load_lexicon(sheet).translations)):
            return
    raise MtconnError(f"{sheet} exists and may hold your edits; remove it, or give --lexicon another name")


def _learn(
    corpus: LearningCorpus,
    limits: Mapping[str, int],
    languages: LanguagePair,
    start: Model | None,
    targets: Inventory | None,
    workers: Workers,
) -> tuple[Model, LearningReport]:
    source, target = languages
    assert source and target
    shipped = start.tag_set if start else TagSet(source, {})
    spellings = as_tokenised([*limits, *listed_connectives(source).connectives], source, corpus.sample)
    # A longer phrase would hide a shipped word, which must be tagged just where `en` tags it.
    hiding = [phrase for phrase in spellings.values() if not shipped.inventory.find(phrase.split())]
    limits = {
        spellings[word]: limit
        for word, limit in limits.items()
        if spellings[word] in hiding and word not in shipped.senses
    }
    limits |= dict.fromkeys(shipped.inventory.connectives, _CONNECTIVE_SAMPLE)
    inventory = Inventory(limits, source, hiding=[*hiding, *shipped.connectives])
    reservoirs = corpus.sample_uses(inventory, limits)

    empty = LinearClassifier(source, LEARNING_RECIPE.groups, {}, {})
    classifier = (
        start.classifier
        if start
        else replace(empty, clusters=induce_clusters([pair.source.words for pair in corpus.sample]))
    )
    assert isinstance(classifier, LinearClassifier)
    results = workers.map(partial(_learn_word, start, classifier, targets), corpus.evidence(reservoirs, start))
    tried = list(progress(results, "learning", "words"))
    report = LearningReport(source, target, corpus.size, sorted((word.report for word in tried), key=_rank))
    if not report.kept:
        raise MtconnError(_why_nothing(report))

    new = [word for word in report.kept if not word.shipped]
    tags = {word.word: [sense.tag for sense in word.senses if sense.written] for word in new}
    hidden = {phrase: () for phrase in sorted(hiding) if _may_hide(phrase, inventory, tags)}
    profiles = {word.word: Profile([sense.tag for sense in word.senses], False, shares_weights=False) for word in new}
    weights = {word.report.word: word.weights for word in tried if word.weights}
    translations = [translation for word in tried for translation in word.translations]
    lexicon = Lexicon(translations, languages)
    if start and start.lexicon:
        lexicon = Lexicon(
            [*translations, *(each for each in start.lexicon.translations if each.connective not in tags)], languages
        )
    tag_set = TagSet(
        source, {**TagSet.of_senses(source, hidden | tags).senses, **shipped.only(lexicon.weighted(shipped)).senses}
    )
    classifier = replace(classifier, profiles=classifier.profiles | profiles, weights=classifier.weights | weights)
    return Model(tag_set, classifier, {word.word: word.threshold or 0 for word in report.kept}, lexicon), report


def _learn_word(
    start: Model | None, reader: LinearClassifier, targets: Inventory | None, evidence: Evidence
) -> LearntWord:
    """`reader` has the features with which the new model will read every word."""
    word, is_shipped = evidence.word, bool(start and evidence.word in start.connectives)
    if start and is_shipped and start.lexicon:
        return LearntWord(count_translations(evidence, start, start.lexicon))
    if len(evidence.uses) < FEWEST_USES:
        return LearntWord(WordReport(word, evidence.total, dropped=f"fewer than {FEWEST_USES} different uses"))
    if start and is_shipped:
        return learn_weights(evidence, start.thresholds[word])
    return learn_word(evidence, reader.groups, reader.clusters, targets)


def _rank(word: WordReport) -> tuple[bool, int, str]:
    if word.dropped:
        return True, -word.uses, word.word
    return False, -word.uses if word.shipped else word.worse - word.better, word.word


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
    if languages.source == "en":
        # The English list also has words such as *like* and *only*, which seldom join clauses.
        return [name for name in listed_connectives("en").connectives if name in PDTB100]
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
