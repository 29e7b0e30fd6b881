"""From a parallel corpus to a model file and its report."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from functools import partial

from mtconn.alignment.bitext import Bitext
from mtconn.arguments import check_list, check_type
from mtconn.classifier.learnt import LearntClassifier
from mtconn.classifier.model import Model
from mtconn.classifier.storage import save_model
from mtconn.errors import MtconnError
from mtconn.files.display import progress
from mtconn.files.reading import StrPath, TextInput
from mtconn.files.writing import protect_inputs
from mtconn.learning.candidates import ALL_WORDS, as_tokenised, check_listed, connectives_of, frequent_words, read_words
from mtconn.learning.evidence import Corpus, open_corpus
from mtconn.learning.page import write_page
from mtconn.learning.results import LearningReport, WordReport
from mtconn.learning.word import LearntWord, learn_word
from mtconn.learning.word_classes import induce_classes
from mtconn.processes.workers import Workers
from mtconn.spotting.lexicon import Lexicon
from mtconn.spotting.ratio_fit import RatioFit
from mtconn.text.connective_lists import listed_connectives
from mtconn.text.connectives import Inventory
from mtconn.text.tag_set import TagSet

FEWEST_USES = 100
# The most uses that are sampled of a connective, and of any other frequent word. They bound time and memory.
_CONNECTIVE_SAMPLE = 5_000
_OTHER_SAMPLE = 2_000
# A word with this many uses has a fair chance of showing its gain.
_AMPLE_USES = 1_000
_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*")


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
    languages = _checked_languages(languages)
    workers = Workers(jobs, scheduler)
    words_file = None if words == ALL_WORDS else words
    protect_inputs([output, html, lexicon], [*corpus.paths, words_file])
    named = None if words_file is None else read_words(words_file)
    if words is None:
        check_listed(languages)

    with open_corpus(corpus, languages) as pairs:
        limits = dict.fromkeys(named or connectives_of(pairs.sample, *languages), _CONNECTIVE_SAMPLE)
        if words == ALL_WORDS:
            limits = dict.fromkeys(frequent_words(pairs.sample), _OTHER_SAMPLE) | limits
        model, report = _learn(pairs, limits, languages, workers)

    save_model(model, output)
    if html:
        write_page(html, report)
    if lexicon and model.lexicon:
        model.lexicon.save(lexicon)
    return report


def _checked_languages(languages: Sequence[str]) -> list[str]:
    """The two codes, without a region: `pt-BR` is `pt`."""
    check_list("languages", languages)
    if len(languages) != 2 or not all(isinstance(code, str) and _LANGUAGE_CODE.fullmatch(code) for code in languages):
        raise MtconnError(f"languages is {languages!r}; give the source's code and the target's, such as fr en")
    return [re.split("[-_]", code)[0].lower() for code in languages]


def _learn(
    corpus: Corpus, limits: Mapping[str, int], languages: Sequence[str], workers: Workers
) -> tuple[Model, LearningReport]:
    source_language, target_language = languages
    listed = listed_connectives(source_language)
    spellings = as_tokenised([*limits, *(listed.connectives if listed else ())], source_language, corpus.sample)
    inventory = Inventory(spellings.values(), source_language)
    limits = {spellings[word]: limit for word, limit in limits.items()}
    reservoirs = corpus.sample_uses(inventory, limits)
    frequent = {word: sample for word, sample in reservoirs.items() if sample.offered >= FEWEST_USES}
    rare = [
        WordReport(word, sample.offered, dropped=f"fewer than {FEWEST_USES} uses")
        for word, sample in reservoirs.items()
        if word not in frequent
    ]

    classes = induce_classes([pair.source for pair in corpus.sample])
    results = workers.map(partial(learn_word, word_classes=classes), corpus.evidence(inventory, frequent))
    tried = list(progress(results, "learning", "words"))
    reports = sorted([*(word.report for word in tried), *rare], key=_rank)
    report = LearningReport(source_language, target_language, corpus.size, reports)
    if not report.kept:
        raise MtconnError(_why_nothing(report))
    return _model_of(tried, inventory, classes, target_language), report


def _rank(word: WordReport) -> tuple[bool, int, str]:
    if word.dropped:
        return True, -word.uses, word.word
    return False, word.worse - word.better, word.word


def _why_nothing(report: LearningReport) -> str:
    """The message for a corpus that gives no model, with the size that might."""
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


def _model_of(tried: list[LearntWord], inventory: Inventory, classes: dict[str, str], target_language: str) -> Model:
    kept = {word.report.word: word.kept for word in tried if word.kept}
    hiding = [phrase for phrase in inventory.connectives if phrase not in kept and _may_hide(phrase, inventory, kept)]
    tags = {word: parts.tags for word, parts in kept.items()} | dict.fromkeys(hiding, ())
    translations = [translation for parts in kept.values() for translation in parts.translations]
    return Model(
        TagSet.of_senses(inventory.language, tags),
        LearntClassifier(inventory.language, classes, {word: parts.weights for word, parts in kept.items()}),
        {word: parts.threshold for word, parts in kept.items()},
        Lexicon(translations, target_language, inventory.language),
        RatioFit({word: parts.ratios for word, parts in kept.items()}),
    )


def _may_hide(phrase: str, inventory: Inventory, kept: Collection[str]) -> bool:
    """Whether a phrase can overlap a kept word. Such uses were not learnt from, so they must not be tagged."""
    if inventory.unspaced:
        return any(set(phrase) & set(word) for word in kept)
    parts = set(re.findall(r"\w+", phrase))
    return any(parts.intersection(re.findall(r"\w+", word)) for word in kept)
