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
# Most words need about this many uses before their gain is clear.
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
    start = None
    if language_pair.source == "en" and named is None:
        start = load_model(FRAMED_MODEL)
        if not own_weights:
            start = replace(start, lexicon=choose_lexicon(None, language_pair))

    pairs = LearningCorpus(corpus, language_pair)
    connectives = named or connectives_of(pairs.sample, language_pair)
    sample_sizes = dict.fromkeys(connectives, _CONNECTIVE_SAMPLE)
    if words == ALL_WORDS:
        sample_sizes = dict.fromkeys(frequent_words(pairs.sample), _OTHER_SAMPLE) | sample_sizes
    # Words that the user chose are tagged in any sense; the listed ones only where they are connectives.
    target_connectives = _list_if_any(language_pair.target) if words is None else None
    model, report = _learn(pairs, sample_sizes, language_pair, start, target_connectives, workers)

    save_model(model, output)
    if html:
        write_learning_page(html, report)
    if lexicon and model.lexicon:
        model.lexicon.save(lexicon)
    return report


def _list_if_any(language: str | None) -> Inventory | None:
    listed = listed_connectives(language)
    return listed if listed.connectives else None


def _protect_edits(sheet: StrPath, model: StrPath) -> None:
    """Refuse to overwrite a sheet unless it still equals the lexicon of the model that was written with it."""
    if is_stream(sheet) or not Path(sheet).exists():
        return
    with suppress(MtconnError):
        written = load_model(model).lexicon
        if written and _all_fields(written) == _all_fields(load_lexicon(sheet)):
            return
    raise MtconnError(f"{sheet} exists and may hold your edits; remove it, or give --lexicon another name")


def _all_fields(lexicon: Lexicon) -> list[dict[str, object]]:
    """Comparing the translations themselves would ignore their weights."""
    return [asdict(translation) for translation in lexicon.translations]


def _learn(
    corpus: LearningCorpus,
    sample_sizes: Mapping[str, int],
    languages: LanguagePair,
    start: Model | None,
    target_connectives: Inventory | None,
    workers: Workers,
) -> tuple[Model, LearningReport]:
    """Try each word of `sample_sizes`, and add those that gain to the shipped model `start`, if there is one."""
    source, target = languages
    assert source and target
    shipped = start.tag_set if start else TagSet(source, {})
    spellings = as_tokenised([*sample_sizes, *listed_connectives(source).connectives], source, corpus.sample)
    # A phrase that holds a shipped word would hide it, but that word must be tagged just where `en` tags it.
    phrases = [phrase for phrase in spellings.values() if not shipped.inventory.find(phrase.split())]
    to_try = {}
    for word, size in sample_sizes.items():
        if spellings[word] in phrases and word not in shipped.senses:
            to_try[spellings[word]] = size
    to_try |= dict.fromkeys(shipped.inventory.connectives, _CONNECTIVE_SAMPLE)
    inventory = Inventory(to_try, source, hiding=[*phrases, *shipped.connectives])
    reservoirs = corpus.sample_uses(inventory, to_try)

    classifier = start.classifier if start else _empty_classifier(source, corpus.sample)
    assert isinstance(classifier, LinearClassifier)
    learn_one = partial(_learn_word, start, classifier, target_connectives)
    results = workers.map(learn_one, corpus.evidence(reservoirs, start))
    tried = list(progress(results, "learning", "words"))
    word_reports = sorted((word.report for word in tried), key=_rank)
    report = LearningReport(source, target, corpus.size, word_reports)
    if not report.kept:
        raise MtconnError(_why_nothing(report))

    new_tags = {word.word: word.written_tags for word in report.kept if not word.shipped}
    lexicon = _joined_lexicon(tried, start, new_tags, languages)
    hiding = {phrase: () for phrase in sorted(phrases) if _may_hide(phrase, inventory, new_tags)}
    new_senses = TagSet.of_senses(source, hiding | new_tags).senses
    shipped_senses = shipped.only(lexicon.weighted(shipped)).senses
    tag_set = TagSet(source, {**new_senses, **shipped_senses})
    thresholds = {word.word: word.threshold or 0 for word in report.kept}
    return Model(tag_set, _extended(classifier, tried, report), thresholds, lexicon), report


def _empty_classifier(language: str, sample: Sequence[Pair]) -> LinearClassifier:
    clusters = induce_clusters([pair.source.words for pair in sample])
    return LinearClassifier(language, LEARNING_RECIPE.groups, profiles={}, weights={}, clusters=clusters)


def _extended(classifier: LinearClassifier, tried: Sequence[LearntWord], report: LearningReport) -> LinearClassifier:
    """The classifier, with the senses and weights of the new words added."""
    profiles = dict(classifier.profiles)
    for word in report.kept:
        if not word.shipped:
            senses = [sense.tag for sense in word.senses]
            profiles[word.word] = Profile(senses, always_connective=False, shares_weights=False)
    new_weights = {word.report.word: word.weights for word in tried if word.weights}
    return replace(classifier, profiles=profiles, weights=classifier.weights | new_weights)


def _joined_lexicon(
    tried: Sequence[LearntWord], start: Model | None, new_words: Collection[str], languages: LanguagePair
) -> Lexicon:
    """The learnt translations, and the shipped ones of all other words."""
    translations = [translation for word in tried for translation in word.translations]
    if start and start.lexicon:
        translations += [each for each in start.lexicon.translations if each.connective not in new_words]
    return Lexicon(translations, languages)


def _learn_word(
    start: Model | None, classifier: LinearClassifier, target_connectives: Inventory | None, evidence: Evidence
) -> LearntWord:
    """A new word will join `classifier`, so it must be learnt with the same features."""
    word = evidence.word
    is_shipped = start is not None and word in start.connectives
    if start and is_shipped and start.lexicon:
        return LearntWord(count_translations(evidence, start, start.lexicon))
    if len(evidence.uses) < FEWEST_USES:
        return LearntWord(WordReport(word, evidence.total, dropped=f"fewer than {FEWEST_USES} different uses"))
    if start and is_shipped:
        return learn_weights(evidence, start.thresholds[word])
    return learn_word(evidence, classifier.groups, classifier.clusters, target_connectives)


def _rank(word: WordReport) -> tuple[bool, int, str]:
    """Dropped words come last. New words are ordered by their gain, and all others by their uses."""
    is_dropped = bool(word.dropped)
    if is_dropped or word.shipped:
        return is_dropped, -word.uses, word.word
    gain = word.better - word.worse
    return is_dropped, -gain, word.word


def _why_nothing(report: LearningReport) -> str:
    if not any(word.uses for word in report.words):
        return f"none of the words to try is in the source; check that it is {report.source_language}, and tokenised"
    commonest = report.words[0]
    if commonest.uses >= _AMPLE_USES:
        return (
            f"no word gains on held-out lines of these {report.pairs:,} pairs ({commonest.word}: {commonest.dropped}); "
            f"try other --words, or a corpus of {3 * report.pairs:,} pairs or more"
        )
    needed = report.pairs * _AMPLE_USES / commonest.uses
    rounded_up = math.ceil(needed / 1000) * 1000
    return (
        f"too little data: in {report.pairs:,} pairs, the commonest word to try ({commonest.word}) has "
        f"{commonest.uses:,} uses; a word is tried from {FEWEST_USES} uses, and most need about {_AMPLE_USES:,} "
        f"to show a gain, so give about {rounded_up:,} pairs or more"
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
        phrase = as_listed(entry)
        has_separator = "|" in entry or "\t" in entry
        if has_separator or not all(map(is_word, phrase.split())):
            problem = f"{entry[:40]!r} is no word or phrase; write one a line, without digits or punctuation"
            raise bad_line(words, number, problem)
        phrases.append(phrase)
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
    listed = listed_connectives(languages.source).connectives
    return listed or _linked_to(listed_connectives(languages.target), sample)


def frequent_words(sample: Sequence[Pair]) -> list[str]:
    counts = Counter(word for pair in sample for word in pair.source.words)
    return [word for word, _ in counts.most_common() if is_word(word)][:_FREQUENT_WORDS]


def as_tokenised(phrases: Sequence[str], language: str, sample: Sequence[Pair]) -> dict[str, str]:
    """Each phrase as the corpus mostly tokenises it: `d' abord` for *d'abord*.

    This matters because the phrase's last token will carry the tag.
    """
    spellings = {phrase: phrase for phrase in phrases}
    cuttable = [phrase for phrase in phrases if "'" in phrase or "-" in phrase]
    if language in UNSPACED_LANGUAGES or not cuttable:
        return spellings
    finder = PhraseFinder({phrase: phrase.replace(" ", "") for phrase in cuttable})
    cuts: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in sample:
        for start, end, letters in finder.find(pair.source.words):
            spelling = " ".join(pair.source.words[start:end])
            cuts[letters][spelling] += 1
    for phrase in cuttable:
        if seen := cuts.get(phrase.replace(" ", "")):
            spellings[phrase] = max(seen, key=seen.__getitem__)
    return spellings


def _linked_to(target_list: Inventory, sample: Sequence[Pair]) -> list[str]:
    """The source phrases that often translate a listed connective of the target language."""
    reversed_pairs = [_reversed(pair) for pair in sample]
    uses: dict[str, list[Use]] = defaultdict(list)
    for pair in reversed_pairs:
        for span in target_list.find(pair.source.words):
            uses[span.connective].append(Use(pair, span))

    background = Background(reversed_pairs)
    found = set()
    for own in uses.values():
        phrases = find_translations(own, background, len(own) / len(sample))
        counts = Counter(label_uses(own, phrases))
        found |= {phrase for phrase, count in counts.items() if phrase and count >= _LEAST_SHARE * len(own)}
    return sorted(found)


def _reversed(pair: Pair) -> Pair:
    links = [(j, i) for i, j in pair.links]
    return Pair(pair.line, source=pair.target, target=pair.source, links=links)
