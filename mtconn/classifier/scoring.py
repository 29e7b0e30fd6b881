"""How well a classifier labels examples, as in the paper's Tables 1 and 2."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import NamedTuple

import numpy as np
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support

from mtconn.classifier.fitting import Round, cross_validate
from mtconn.classifier.model import Classifier, best_class
from mtconn.classifier.treebanks.documents import LabelledOccurrence
from mtconn.io.display import progress, table
from mtconn.text.tags import NOT_CONNECTIVE

_CALIBRATION_BINS = 5
LabelCounts = dict[str, Counter[str]]


class Prediction(NamedTuple):
    """A model's answer for one example, with the label counts of that connective in its training data."""

    connective: str
    gold: str
    probabilities: dict[str, float]
    training: Counter[str]


@dataclass
class ClassifierScores:
    """`accuracy` is over all uses. `sense_*` are over true connectives; the F1 is weighted by class size."""

    accuracy: float | None
    span_f1: float | None
    sense_accuracy: float | None
    sense_f1: float | None


@dataclass
class ConnectiveReport:
    """One connective's counts by class, and the model's scores beside those of its commonest class."""

    training: dict[str, int]
    test: dict[str, int]
    model: ClassifierScores
    commonest: ClassifierScores


@dataclass
class GenreReport:
    examples: int
    model: ClassifierScores
    commonest: ClassifierScores


@dataclass
class CalibrationBin:
    count: int
    confidence: float
    accuracy: float


def scores_of(predictions: Sequence[Prediction], missed: int = 0) -> ClassifierScores:
    """`missed` connectives, which were never candidates, count against the recall of spans."""
    gold = [prediction.gold for prediction in predictions]
    answers = [best_class(prediction.probabilities) for prediction in predictions]
    is_connective = [label != NOT_CONNECTIVE for label in gold]
    is_claimed = [answer != NOT_CONNECTIVE for answer in answers]
    *_, span_f1 = retrieval_scores(is_connective + [True] * missed, is_claimed + [False] * missed)
    gold_senses = list(compress(gold, is_connective))
    senses = [best_sense(prediction.probabilities) for prediction in compress(predictions, is_connective)]
    return ClassifierScores(
        accuracy=float(accuracy_score(gold, answers)) if gold else None,
        span_f1=span_f1,
        sense_accuracy=float(accuracy_score(gold_senses, senses)) if senses else None,
        sense_f1=float(f1_score(gold_senses, senses, average="weighted", zero_division=0)) if senses else None,
    )


def retrieval_scores(gold: Sequence[bool], answers: Sequence[bool]) -> list[float | None]:
    """Precision, recall and F1; None for one that has nothing to count."""
    if not gold:
        return [None] * 3
    scores = precision_recall_fscore_support(gold, answers, average="binary", zero_division=np.nan)[:3]
    return [None if np.isnan(score) else float(score) for score in scores]


def predictions_of(
    classifier: Classifier, scored: Sequence[LabelledOccurrence], learnt: Iterable[LabelledOccurrence] = ()
) -> list[Prediction]:
    """A classifier's answers. The labels of the `learnt` examples give the baseline its commonest class."""
    counts = label_counts(learnt)
    answers = classifier.predict([example.occurrence for example in scored])
    return [
        Prediction(example.span.connective, example.label, answer, counts[example.span.connective])
        for example, answer in zip(scored, answers, strict=True)
    ]


def held_out_predictions(
    examples: Sequence[LabelledOccurrence],
    rounds: Sequence[Round],
    learn: Callable[[list[LabelledOccurrence]], Classifier],
) -> list[Prediction]:
    """The answers of classifiers that did not learn from what they answer, in the order of the examples."""

    def answer(each: Round) -> list[Prediction]:
        learnt = [examples[index] for index in each.learnt]
        return predictions_of(learn(learnt), [examples[index] for index in each.scored], learnt)

    return cross_validate(progress(rounds, "validating", "folds"), answer)


def label_counts(examples: Iterable[LabelledOccurrence]) -> LabelCounts:
    counts: LabelCounts = defaultdict(Counter)
    for example in examples:
        counts[example.span.connective][example.label] += 1
    return counts


def best_sense(probabilities: dict[str, float]) -> str:
    """The likeliest class, given that the word is a connective."""
    return best_class({**probabilities, NOT_CONNECTIVE: -1})


def commonest_class(predictions: Sequence[Prediction]) -> list[Prediction]:
    return [p._replace(probabilities=dict(p.training or {NOT_CONNECTIVE: 1})) for p in predictions]


def genre_reports(genres: Sequence[str], predictions: Sequence[Prediction]) -> dict[str, GenreReport]:
    by_genre = defaultdict(list)
    for genre, prediction in zip(genres, predictions, strict=True):
        by_genre[genre].append(prediction)
    in_order = sorted(by_genre.items())
    return {genre: GenreReport(len(own), scores_of(own), scores_of(commonest_class(own))) for genre, own in in_order}


@dataclass
class ClassifierReport:
    """Everything that `mtconn-train` reports. `confusion` counts answers by gold class."""

    method: str
    examples: int
    missed: int
    unplaced: int
    model: ClassifierScores
    commonest: ClassifierScores
    connectives: dict[str, ConnectiveReport]
    confusion: dict[str, dict[str, int]]
    calibration: list[CalibrationBin]
    calibration_error: float
    ablations: dict[str, ClassifierScores]
    genres: dict[str, GenreReport] = field(default_factory=dict)

    @classmethod
    def of(
        cls, method: str, predictions: Sequence[Prediction], training: LabelCounts, missed: int, unplaced: int
    ) -> "ClassifierReport":
        by_connective = defaultdict(list)
        confusion: LabelCounts = defaultdict(Counter)
        for prediction in predictions:
            by_connective[prediction.connective].append(prediction)
            confusion[prediction.gold][best_class(prediction.probabilities)] += 1
        connectives = {
            name: ConnectiveReport(
                dict(training.get(name, Counter()).most_common()),
                dict(Counter(p.gold for p in own).most_common()),
                scores_of(own),
                scores_of(commonest_class(own)),
            )
            for name, own in sorted(by_connective.items())
        }
        bins = _calibration(predictions)
        return cls(
            method,
            len(predictions),
            missed,
            unplaced,
            scores_of(predictions, missed),
            scores_of(commonest_class(predictions), missed),
            connectives,
            {gold: dict(answers) for gold, answers in sorted(confusion.items())},
            bins,
            sum(b.count * abs(b.confidence - b.accuracy) for b in bins) / max(len(predictions), 1),
            ablations={},
        )

    def __str__(self) -> str:
        totals = {"model": self.model, "commonest class": self.commonest} | self.ablations
        classes = sorted({*self.confusion, *(answer for row in self.confusion.values() for answer in row)})
        per_connective = [
            (
                *(name, _counts(r.training), _counts(r.test)),
                *(r.model.accuracy, r.commonest.accuracy, r.model.sense_f1, r.commonest.sense_f1),
            )
            for name, r in self.connectives.items()
        ]
        sections = [
            f"{self.method}: {self.examples} examples. Labelled connectives that were no candidate: "
            f"{self.missed}. Spans that fit no token, in the whole corpus: {self.unplaced}.\n"
            "Accuracy is over all uses; sense scores are over true connectives, F1 weighted by class size.",
            table(
                ["", "accuracy", "span F1", "sense accuracy", "sense F1"],
                [(name, *vars(scores).values()) for name, scores in totals.items()],
                digits=3,
            ),
            table(["connective", "training", "test", "accuracy", "commonest", "sense F1", "commonest"], per_connective),
            table(
                ["gold \\ answer", *map(str, range(1, len(classes) + 1))],
                [
                    (f"{number} {gold}", *(self.confusion.get(gold, {}).get(answer, 0) for answer in classes))
                    for number, gold in enumerate(classes, 1)
                ],
            ),
            f"Expected calibration error: {self.calibration_error:.3f}\n"
            + table(["answers", "confidence", "accuracy"], [list(vars(b).values()) for b in self.calibration]),
        ]
        if self.genres:
            rows = [(name, r.examples, r.model.accuracy, r.commonest.accuracy) for name, r in self.genres.items()]
            sections.append(table(["genre", "examples", "accuracy", "commonest"], rows))
        return "\n\n".join(sections)


def _calibration(predictions: Sequence[Prediction]) -> list[CalibrationBin]:
    bins = defaultdict(list)
    for prediction in predictions:
        confidence = max(prediction.probabilities.values())
        is_right = best_class(prediction.probabilities) == prediction.gold
        bins[min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)].append((confidence, is_right))
    return [CalibrationBin(len(answers), *np.mean(answers, axis=0).tolist()) for _, answers in sorted(bins.items())]


def _counts(counts: dict[str, int]) -> str:
    return f"{sum(counts.values())}: " + ", ".join(f"{count} {name}" for name, count in counts.items())
