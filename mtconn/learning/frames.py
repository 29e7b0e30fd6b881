"""Weights in any target language for the tags of the model `en`.

Translators turn clauses into nouns, and Moses cannot. So a translation is not weighed by how common it is under a
tag, but by how much likelier it is there than under the word's other tags.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from mtconn.classifier.model import Model, best_class
from mtconn.learning.corpus import Evidence
from mtconn.learning.report import SenseReport, WordReport, example_of
from mtconn.learning.senses import LabelledUses
from mtconn.learning.translations import Use, linked_hits
from mtconn.learning.word import LearntWord
from mtconn.lexicon.lexicon import UNLISTED, Hit, Lexicon, Translation, linked_hit
from mtconn.text.tags import frame_of

_FEWEST_USES = 15
# A tag's share of a translation is drawn towards the whole word's, as if by this many more uses.
_PRIOR_USES = 10
# Moses gives one table score little weight, so a plain ratio would seldom change its choice.
_POWER = 3
_LEAST_WEIGHT = 0.1
# Before a clause or a verb, a translation that nobody knows to suit it is a risk.
_RISKY_FRAMES = ("CLAUSE", "ING", "PHRASE")
_RISK = 0.1
# A translation is common if it has this share of the uses of the commonest.
_COMMON = 0.15
_MOST_UNLISTED = 0.5
_AUXILIARIES = ("is", "are", "has", "have", "can")
_VERB_REACH = 8
_FEWEST_VERBS = 25
# A translation governs a verb if a few endings cover this many of the words after it, and no one word is common.
_COVERED, _LEAST_ENDING, _COMMONEST_WORD = 0.6, 0.1, 0.25

Found = list[tuple[Use, Hit]]


def learn_weights(evidence: Evidence, threshold: float) -> LearntWord:
    """A word's translations, each with a weight under every tag that the corpus has enough uses of."""
    labelled = LabelledUses(evidence)
    tags = evidence.tags
    counts: dict[str, Counter[str]] = {
        tag: Counter() for tag, uses in Counter(tags).items() if tag and uses >= _FEWEST_USES
    }
    found: dict[tuple[str, str], Found] = defaultdict(list)
    for use, tag, name, hit in zip(
        evidence.uses, tags, labelled.labels, linked_hits(evidence.uses, labelled.phrases), strict=True
    ):
        if tag in counts:
            counts[tag][name or UNLISTED] += 1
            found[tag, name or UNLISTED] += [(use, hit)] if hit else []

    translations = list(_translations(labelled, counts, found))
    senses = [_described(tag, counts[tag], translations, found) for tag in sorted(counts)]
    report = WordReport(evidence.word, evidence.total, len(evidence.uses), senses=senses, shipped=True)
    if not any(sense.written for sense in senses):
        return LearntWord(replace(report, dropped="no translation is linked to it often enough"))
    return LearntWord(replace(report, threshold=threshold), None, translations)


def count_translations(evidence: Evidence, model: Model, lexicon: Lexicon) -> WordReport:
    """For a word whose weights are shipped: how often the corpus has each of them under each tag."""
    word, tags = evidence.word, model.tag_set.tags_of(evidence.word)
    counts: dict[str, Counter[str]] = {tag: Counter() for tag in tags}
    found: dict[tuple[str, str], Found] = defaultdict(list)
    for use, tag in zip(evidence.uses, evidence.tags, strict=True):
        if tag and (hit := linked_hit(lexicon.hits(word, use.target), use.span.linked(use.pair.links))):
            counts[tag][hit.translation.forms[0]] += 1
            found[tag, hit.translation.forms[0]].append((use, hit))
    senses = [replace(_described(tag, counts[tag], lexicon.options(word, tag), found), written=True) for tag in tags]
    return WordReport(word, evidence.total, senses=senses, threshold=model.thresholds[word], shipped=True)


def _translations(
    labelled: LabelledUses, counts: dict[str, Counter[str]], found: dict[tuple[str, str], Found]
) -> Iterator[Translation]:
    overall = sum(counts.values(), Counter[str]())

    def before(frame: str, name: str) -> Found:
        return [each for tag in counts if frame_of(tag) == frame for each in found[tag, name]]

    inflecting = _inflecting({name: before("CLAUSE", name) for name in overall})
    by_tag = {tag: _weights(tag, counts, overall, inflecting) for tag in counts}
    for name in [phrase for phrase in (*labelled.phrases, UNLISTED) if phrase in overall]:
        # A weight of 0 keeps a listed translation from counting as an unlisted one.
        weights = {tag: round(own.get(name, 0), 3) for tag, own in by_tag.items() if own}
        offered = {tag: weight for tag, weight in weights.items() if weight}
        if weights := offered or dict.fromkeys(list(weights)[:1], 0.0):
            forms, verb = labelled.spellings(name), _endings(before("ING", name))
            yield Translation(labelled.word, forms, (), False, overall[name], name in inflecting, weights, verb)


def _weights(
    tag: str, counts: dict[str, Counter[str]], overall: Counter[str], inflecting: set[str]
) -> dict[str, float]:
    """Each translation's weight under one tag; nothing if the corpus shows too few of its translations."""
    own = counts[tag]
    if own[UNLISTED] > _MOST_UNLISTED * own.total():
        return {}
    ratios = {}
    for name, count in overall.items():
        prior = _PRIOR_USES * count / overall.total()
        shares = {other: (its[name] + prior) / (its.total() + _PRIOR_USES) for other, its in counts.items()}
        ratios[name] = (shares[tag] / max(shares.values())) ** _POWER
    weights = {
        name: ratio
        for name, ratio in ratios.items()
        if ratio >= _LEAST_WEIGHT and not _is_a_piece(name, ratios, overall)
    }
    if frame_of(tag) not in _RISKY_FRAMES:
        return weights
    commonest = max((own[name] for name in weights if name != UNLISTED), default=0)
    has_choice = any(own[name] > _COMMON * commonest for name in weights.keys() - inflecting - {UNLISTED})
    for name in weights:
        is_risky = own[name] < _COMMON * commonest or (name in inflecting and has_choice)
        weights[name] *= _RISK**2 if name == UNLISTED else _RISK if is_risky else 1
    return weights


def _is_a_piece(name: str, ratios: dict[str, float], overall: Counter[str]) -> bool:
    """Whether a longer translation is far commoner (*bien que*), or suits the tag far better (*après que*)."""
    longer = [other for other in overall if f" {name} " in f" {other} " and other != name]
    return any(
        overall[name] < _COMMON * overall[other] or ratios[other] > 2 * ratios[name]
        for other in longer
        if overall[other] >= _FEWEST_VERBS
    )


def _inflecting(found: dict[str, Found]) -> set[str]:
    """The translations after which *is* or *has* seldom get their usual word: *bien que … soit*."""
    renderings = {name: [pair for use, _ in own for pair in _auxiliary(use)] for name, own in found.items()}
    renderings = {name: own for name, own in renderings.items() if len(own) >= _FEWEST_VERBS}
    # Each translation has one vote, or a common one would make its own mood the usual one.
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for own in renderings.values():
        for source, target in own:
            votes[source][target] += 1 / len(own)
    usual = {(source, best_class(targets)) for source, targets in votes.items()}
    shares = {name: sum(pair in usual for pair in own) / len(own) for name, own in renderings.items()}
    return {name for name, share in shares.items() if share < max(shares.values()) / 4}


def _auxiliary(use: Use) -> list[tuple[str, str]]:
    """The first auxiliary after a connective, with each word that it is linked to."""
    words = use.pair.source.words
    places = [
        at for at in range(use.span.end, min(use.span.end + _VERB_REACH, len(words))) if words[at] in _AUXILIARIES
    ]
    return [(words[i], use.target[j]) for i, j in use.pair.links if [i] == places[:1]]


def _endings(found: Found) -> tuple[str, ...]:
    """The endings of the words that follow a translation, if they are those of one verb form."""
    words = Counter(use.target[hit.end] for use, hit in found if hit.end < len(use.target))
    total = words.total()
    if total < _FEWEST_USES or max(words.values()) > _COMMONEST_WORD * total:
        return ()
    for length in (3, 2):
        endings = Counter(word[-length:] for word in words.elements() if len(word) > length + 1 and word.isalpha())
        common = {ending: count for ending, count in endings.items() if count >= _LEAST_ENDING * total}
        if sum(common.values()) >= _COVERED * total:
            return tuple(sorted(common))
    return ()


def _described(
    tag: str, counts: Counter[str], translations: Sequence[Translation], found: dict[tuple[str, str], Found]
) -> SenseReport:
    weighted = {each.forms[0] for each in translations if each.weights.get(tag)} - {UNLISTED}
    own = {name: count for name, count in counts.most_common() if name in weighted}
    examples = [
        example_of(*min(found[tag, name], key=lambda each: abs(len(each[0].target) - 20))) for name in list(own)[:2]
    ]
    return SenseReport(tag, own, bool(own), examples)
