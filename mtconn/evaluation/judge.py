"""Is a changed translation better? A pretrained translator says which of the two it finds likelier.

It needs no reference and no word list. The method is that of Prism (Thompson and Post, 2020).
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from mtconn.errors import MtconnError, check_list, import_extra
from mtconn.evaluation.items import BETTER, WORSE
from mtconn.io.lines import StrPath
from mtconn.text.languages import LanguagePair
from mtconn.text.sentences import join_sentences, split_sentences

DEFAULT_JUDGE = "google-t5/t5-small"
SAME = "same"
# A smaller gain or loss than this is no difference.
MARGIN = 2.0
# What a translation gains over an empty one. No model is asked, since it may find silence likelier than bad prose.
GAIN_OVER_NOTHING = 100.0

_DEFAULT_PAIRS = (("en", "fr"), ("en", "de"), ("en", "ro"))
# Further digits depend on which sentences share a batch.
_GAIN_DIGITS = 2


class Rivals(NamedTuple):
    """A source and two translations of it, as people write them: not tokenised, and with their capitals."""

    source: str
    baseline: str
    changed: str


class Judgement(NamedTuple):
    """`verdict` is `better`, `worse` or `same`. Both fields are None if a sentence is too long for the model."""

    verdict: str | None
    gain: float | None


class Judge:
    """A translation model that compares translations. It needs the `judge` extra.

    `languages` are the source's and the target's codes. `model` is a model of the Hugging Face hub, or a folder.
    """

    def __init__(self, languages: Sequence[str], model: StrPath | None = None) -> None:
        source, target = LanguagePair.parse(languages)
        if not (source and target):
            raise MtconnError("the judge needs to know the languages; give the source's code and the target's")
        if model is None and (source, target) not in _DEFAULT_PAIRS:
            raise MtconnError(
                f"the default judge does not translate {source} to {target}; "
                f"give --judge-model a model that does, such as Helsinki-NLP/opus-mt-{source}-{target}"
            )
        for module in ("torch", "transformers", "sentencepiece"):
            import_extra(module, "judge")
        from mtconn.evaluation.forced_decoding import TranslationModel

        self.name = DEFAULT_JUDGE if model is None else str(model)
        self.source_language = source
        self.target_language = target
        self._model = TranslationModel(self.name, source, target)

    def compare(self, changes: Sequence[tuple[str, str, str]]) -> list[Judgement]:
        """A judgement for each (source, baseline, changed).

        A paragraph is judged sentence by sentence, and its gain is the sum over the sentences that changed.
        """
        check_list("changes", changes)
        parts_of_changes = [list(self._changed_parts(_checked(change))) for change in changes]
        different_parts = list(dict.fromkeys(part for parts in parts_of_changes for part in parts))
        gains = {part: _gain_if_empty(part) for part in different_parts}
        for_the_model = [part for part, gain in gains.items() if gain is None]
        gains.update(zip(for_the_model, self._model.gains(for_the_model), strict=True))
        return [_judgement([gains[part] for part in parts]) for parts in parts_of_changes]

    def _changed_parts(self, paragraph: Rivals) -> Iterator[Rivals]:
        """A translation model has learnt from single sentences, and reads only so many words."""
        source = split_sentences(paragraph.source, self.source_language)
        baseline = split_sentences(paragraph.baseline, self.target_language)
        changed = split_sentences(paragraph.changed, self.target_language)
        for start, end in pairwise(_shared_cuts(source, baseline, changed)):
            part = Rivals(
                join_sentences(source[start.source : end.source], self.source_language),
                join_sentences(baseline[start.baseline : end.baseline], self.target_language),
                join_sentences(changed[start.changed : end.changed], self.target_language),
            )
            if part.baseline != part.changed:
                yield part


def _checked(change: object) -> Rivals:
    is_triple = isinstance(change, tuple | list) and len(change) == len(Rivals._fields)
    if not isinstance(change, tuple | list) or not is_triple or not all(isinstance(text, str) for text in change):
        raise MtconnError(f"a change is {repr(change)[:60]}; give three strings: source, baseline and changed")
    return Rivals(*change)


def _gain_if_empty(part: Rivals) -> float | None:
    """None unless one of the two translations has lost all of the source's words."""
    if not _has_words(part.source) or _has_words(part.baseline) == _has_words(part.changed):
        return None
    return GAIN_OVER_NOTHING if _has_words(part.changed) else -GAIN_OVER_NOTHING


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _judgement(gains_of_parts: list[float | None]) -> Judgement:
    gains = [gain for gain in gains_of_parts if gain is not None]
    if len(gains) < len(gains_of_parts):
        return Judgement(None, None)
    gain = round(sum(gains, 0.0), _GAIN_DIGITS)
    if abs(gain) <= MARGIN:
        return Judgement(SAME, gain)
    return Judgement(BETTER if gain > 0 else WORSE, gain)


class _Cut(NamedTuple):
    """One place in all three texts, as the number of sentences that each has before it."""

    source: int
    baseline: int
    changed: int


def _shared_cuts(source: list[str], baseline: list[str], changed: list[str]) -> list[_Cut]:
    """The start, the end, and each place between at which all three texts begin a sentence."""
    in_baseline = _matching_starts(source, baseline)
    in_changed = _matching_starts(source, changed)
    shared = sorted(in_baseline.keys() & in_changed.keys())
    inner = [_Cut(start, in_baseline[start], in_changed[start]) for start in shared if start > 0]
    return [_Cut(0, 0, 0), *inner, _Cut(len(source), len(baseline), len(changed))]


def _matching_starts(source: list[str], translation: list[str]) -> dict[int, int]:
    """For a source sentence, the sentence of the translation that starts at the same place, where one does."""
    if len(source) == len(translation):
        return {number: number for number in range(len(source))}
    if min(len(source), len(translation)) <= 1:
        return {}
    from nltk.translate.gale_church import align_blocks

    # A decoder may lose or add a full stop. The sentences' lengths show where.
    sources_of = defaultdict(list)
    for source_number, target_number in align_blocks(list(map(len, source)), list(map(len, translation))):
        sources_of[target_number].append(source_number)
    starts: dict[int, int] = {}
    for target_number in sorted(sources_of):
        starts.setdefault(min(sources_of[target_number]), target_number)
    return starts
