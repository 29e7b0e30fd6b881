"""Weights in any target language for the tags of the model `en`.

Translators turn clauses into nouns, and Moses cannot. So a translation is not weighed by how common it is under a
tag, but by how much likelier it is there than under the word's other tags.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from mtconn.classifier.model import Model, best_class
from mtconn.learning.corpus import Evidence
from mtconn.learning.report import SenseReport, WordReport, example_of
from mtconn.learning.senses import LabelledUses
from mtconn.learning.translations import Use, is_part_of, linked_hits
from mtconn.learning.word import LearntWord
from mtconn.lexicon.lexicon import UNLISTED, Hit, Lexicon, Translation, linked_hit
from mtconn.text.tags import frame_of

# A tag with fewer uses gets no weights.
_FEWEST_USES = 15
# Nor does a tag if more than this share of its uses have no known translation.
_MOST_UNLISTED = 0.5
# A tag's share of a translation is drawn towards the whole word's, as if by this many more uses.
_PRIOR_USES = 10
# Moses gives one table score little weight, so a plain ratio would seldom change its choice.
_POWER = 3
_LEAST_WEIGHT = 0.1

# In these frames, the wrong translation breaks the grammar. So the weights of doubtful ones are cut.
_RISKY_FRAMES = ("CLAUSE", "ING", "PHRASE")
_DOUBTFUL_FACTOR = 0.1
_UNLISTED_FACTOR = _DOUBTFUL_FACTOR**2
# One translation is rare beside another if it has less than this share of the other's uses.
_RARE_SHARE = 0.15
# A longer translation can displace a part of itself if it has this many uses.
_FEWEST_USES_OF_LONGER = 25

# The translations of these verbs show the mood of a clause. They are sought so many words past the connective.
_AUXILIARIES = ("is", "are", "has", "have", "can")
_VERB_REACH = 8
_FEWEST_VERBS = 25

# A translation governs a verb form if the common endings together cover this share of the words after it.
_LEAST_COVERED = 0.6
_COMMON_ENDING_SHARE = 0.1
# If one word has more than this share, the endings only show a fixed phrase.
_MOST_OF_ONE_WORD = 0.25

_EXAMPLES = 2
# The report prefers examples of about this many words.
_EXAMPLE_LENGTH = 20


class _Translated(NamedTuple):
    """A use, and where its translation stands."""

    use: Use
    hit: Hit


class _Rendering(NamedTuple):
    """An English auxiliary, and a target word that is linked to it."""

    auxiliary: str
    translation: str


# For each tag, how many of its uses have each translation.
_Counts = dict[str, Counter[str]]
# The uses themselves, by tag and translation.
_Found = dict[tuple[str, str], list[_Translated]]


def learn_weights(evidence: Evidence, threshold: float) -> LearntWord:
    """A word's translations, each with a weight under every tag that the corpus has enough uses of."""
    labelled = LabelledUses(evidence)
    hits = linked_hits(evidence.uses, labelled.phrases)
    uses_of_tag = Counter(filter(None, evidence.tags))
    counts: _Counts = {tag: Counter() for tag, uses in uses_of_tag.items() if uses >= _FEWEST_USES}
    found: _Found = defaultdict(list)
    for use, tag, label, hit in zip(evidence.uses, evidence.tags, labelled.labels, hits, strict=True):
        if tag not in counts:
            continue
        name = label or UNLISTED
        counts[tag][name] += 1
        if hit:
            found[tag, name].append(_Translated(use, hit))

    translations = list(_translations(labelled, counts, found))
    senses = [_described(tag, counts[tag], translations, found) for tag in sorted(counts)]
    report = WordReport(evidence.word, evidence.total, len(evidence.uses), senses=senses, shipped=True)
    if not any(sense.written for sense in senses):
        return LearntWord(replace(report, dropped="no translation is linked to it often enough"))
    return LearntWord(replace(report, threshold=threshold), translations=translations)


def count_translations(evidence: Evidence, model: Model, lexicon: Lexicon) -> WordReport:
    """Report on a word whose weights are shipped: how often the corpus has each translation under each tag."""
    word = evidence.word
    tags = model.tag_set.tags_of(word)
    counts: _Counts = {tag: Counter() for tag in tags}
    found: _Found = defaultdict(list)
    for use, tag in zip(evidence.uses, evidence.tags, strict=True):
        if not tag:
            continue
        hit = linked_hit(lexicon.hits(word, use.target), use.linked)
        if hit:
            name = hit.translation.forms[0]
            counts[tag][name] += 1
            found[tag, name].append(_Translated(use, hit))

    senses = []
    for tag in tags:
        sense = _described(tag, counts[tag], lexicon.options(word, tag), found)
        senses.append(replace(sense, written=True))
    return WordReport(word, evidence.total, senses=senses, threshold=model.thresholds[word], shipped=True)


def _translations(labelled: LabelledUses, counts: _Counts, found: _Found) -> Iterator[Translation]:
    def uses_in_frame(frame: str, name: str) -> list[_Translated]:
        tags = [tag for tag in counts if frame_of(tag) == frame]
        return [each for tag in tags for each in found[tag, name]]

    overall = sum(counts.values(), Counter[str]())
    inflecting = _inflecting({name: uses_in_frame("CLAUSE", name) for name in overall})
    weights_by_tag = {}
    for tag, own in counts.items():
        if own[UNLISTED] <= _MOST_UNLISTED * own.total():
            weights_by_tag[tag] = _weights_under(tag, counts, overall, inflecting)

    for name in (*labelled.phrases, UNLISTED):
        weights = _weights_of(name, weights_by_tag)
        if name in overall and weights:
            yield Translation(
                labelled.word,
                labelled.spellings(name),
                count=overall[name],
                inflects=name in inflecting,
                weights=weights,
                verb=_verb_endings(uses_in_frame("ING", name)),
            )


def _weights_of(name: str, weights_by_tag: dict[str, dict[str, float]]) -> dict[str, float]:
    """One translation's weight under each tag that it suits."""
    rounded = {tag: round(own.get(name, 0), 3) for tag, own in weights_by_tag.items() if own}
    positive = {tag: weight for tag, weight in rounded.items() if weight}
    if positive or not rounded:
        return positive
    # It suits no tag. A weight of 0 keeps it in the lexicon, or it would count as an unlisted translation.
    first_tag = next(iter(rounded))
    return {first_tag: 0.0}


def _weights_under(tag: str, counts: _Counts, overall: Counter[str], inflecting: set[str]) -> dict[str, float]:
    """The weight of each translation that suits one tag."""
    ratios = {}
    for name, count in overall.items():
        prior = _PRIOR_USES * count / overall.total()
        shares = {other: (own[name] + prior) / (own.total() + _PRIOR_USES) for other, own in counts.items()}
        ratios[name] = (shares[tag] / max(shares.values())) ** _POWER

    weights = {}
    for name, ratio in ratios.items():
        if ratio >= _LEAST_WEIGHT and not _is_a_piece(name, ratios, overall):
            weights[name] = ratio
    if frame_of(tag) in _RISKY_FRAMES:
        _cut_doubtful(weights, counts[tag], inflecting)
    return weights


def _cut_doubtful(weights: dict[str, float], counts: Counter[str], inflecting: set[str]) -> None:
    """Lower the weights of the translations that are unlisted, are rare, or need a special form of the verb."""
    listed = weights.keys() - {UNLISTED}
    commonest = max((counts[name] for name in listed), default=0)
    rare_below = _RARE_SHARE * commonest
    # Moses may get the verb's form wrong, but that is worth avoiding only if another translation will do.
    has_plain_choice = any(counts[name] > rare_below for name in listed - inflecting)
    for name in weights:
        is_rare = counts[name] < rare_below
        inflects_needlessly = name in inflecting and has_plain_choice
        if name == UNLISTED:
            weights[name] *= _UNLISTED_FACTOR
        elif is_rare or inflects_needlessly:
            weights[name] *= _DOUBTFUL_FACTOR


def _is_a_piece(name: str, ratios: dict[str, float], overall: Counter[str]) -> bool:
    """Whether a translation is only a part of a better one.

    The longer one is far commoner (*bien que* for *bien*), or suits the tag far better (*après que* for *après*).
    """
    for longer, count in overall.items():
        if longer == name or count < _FEWEST_USES_OF_LONGER or not is_part_of(name, longer):
            continue
        is_far_commoner = overall[name] < _RARE_SHARE * count
        suits_far_better = ratios[longer] > 2 * ratios[name]
        if is_far_commoner or suits_far_better:
            return True
    return False


def _inflecting(clauses: dict[str, list[_Translated]]) -> set[str]:
    """The translations that change the form of the next verb. After *bien que*, *is* becomes *soit* and not *est*."""
    renderings = {}
    for name, translated in clauses.items():
        own = [rendering for each in translated for rendering in _auxiliary_renderings(each.use)]
        if len(own) >= _FEWEST_VERBS:
            renderings[name] = own

    usual = _usual_renderings(renderings)
    usual_shares = {}
    for name, own in renderings.items():
        usual_shares[name] = sum(rendering in usual for rendering in own) / len(own)
    highest = max(usual_shares.values(), default=0)
    return {name for name, share in usual_shares.items() if share < highest / 4}


def _usual_renderings(renderings: dict[str, list[_Rendering]]) -> set[_Rendering]:
    """The word that each auxiliary mostly becomes."""
    # Each translation has one vote, or a common one would make its own mood the usual one.
    votes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for own in renderings.values():
        for auxiliary, translation in own:
            votes[auxiliary][translation] += 1 / len(own)
    return {_Rendering(auxiliary, best_class(own)) for auxiliary, own in votes.items()}


def _auxiliary_renderings(use: Use) -> list[_Rendering]:
    """The first auxiliary after a connective, with each word that it is linked to."""
    following = use.pair.source.words[use.span.end : use.span.end + _VERB_REACH]
    for position, word in enumerate(following, use.span.end):
        if word in _AUXILIARIES:
            return [_Rendering(word, use.target[j]) for i, j in use.pair.links if i == position]
    return []


def _verb_endings(translated: list[_Translated]) -> tuple[str, ...]:
    """The endings of the words that follow a translation, if they are those of one verb form."""
    words = Counter(use.target[hit.end] for use, hit in translated if hit.end < len(use.target))
    total = words.total()
    if total < _FEWEST_USES or max(words.values()) > _MOST_OF_ONE_WORD * total:
        return ()
    for length in (3, 2):
        long_enough = [word for word in words.elements() if len(word) > length + 1 and word.isalpha()]
        endings = Counter(word[-length:] for word in long_enough)
        common = {ending: count for ending, count in endings.items() if count >= _COMMON_ENDING_SHARE * total}
        if sum(common.values()) >= _LEAST_COVERED * total:
            return tuple(sorted(common))
    return ()


def _described(tag: str, counts: Counter[str], translations: Sequence[Translation], found: _Found) -> SenseReport:
    weighted = {each.forms[0] for each in translations if each.weights.get(tag)} - {UNLISTED}
    shown = {name: count for name, count in counts.most_common() if name in weighted}
    examples = []
    for name in list(shown)[:_EXAMPLES]:
        chosen = min(found[tag, name], key=lambda each: abs(len(each.use.target) - _EXAMPLE_LENGTH))
        examples.append(example_of(chosen.use, chosen.hit))
    return SenseReport(tag, shown, written=bool(shown), examples=examples)
