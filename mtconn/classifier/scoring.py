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
    """`missed` is how many labelled connectives were never candidates. They lower the recall of spans."""
    gold = [prediction.gold for prediction in predictions]
    answers = [best_class(prediction.probabilities) for prediction in predictions]
    is_connective = [label != NOT_CONNECTIVE for label in gold]
    is_claimed = [answer != NOT_CONNECTIVE for answer in answers]
    _, _, span_f1 = retrieval_scores(is_connective + [True] * missed, is_claimed + [False] * missed)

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
    """An answer for each scored example, in order, from a classifier that was trained without it."""

    def answer(each: Round) -> list[Prediction]:
        learnt = [examples[index] for index in each.learnt]
        scored = [examples[index] for index in each.scored]
        return predictions_of(learn(learnt), scored, learnt)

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
    """The baseline's predictions: counts from training take the place of probabilities, so the commonest class wins."""
    baseline = []
    for prediction in predictions:
        counts = prediction.training or {NOT_CONNECTIVE: 1}
        baseline.append(prediction._replace(probabilities=dict(counts)))
    return baseline


def genre_reports(genres: Sequence[str], predictions: Sequence[Prediction]) -> dict[str, GenreReport]:
    by_genre = defaultdict(list)
    for genre, prediction in zip(genres, predictions, strict=True):
        by_genre[genre].append(prediction)
    reports = {}
    for genre, own in sorted(by_genre.items()):
        reports[genre] = GenreReport(len(own), model=scores_of(own), commonest=scores_of(commonest_class(own)))
    return reports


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
        bins = _calibration(predictions)
        return cls(
            method=method,
            examples=len(predictions),
            missed=missed,
            unplaced=unplaced,
            model=scores_of(predictions, missed),
            commonest=scores_of(commonest_class(predictions), missed),
            connectives=_connective_reports(predictions, training),
            confusion=_confusion(predictions),
            calibration=bins,
            calibration_error=_calibration_error(bins),
            ablations={},
        )

    def __str__(self) -> str:
        sections = [
            f"{self.method}: {self.examples} examples. Labelled connectives that were no candidate: "
            f"{self.missed}. Spans that fit no token, in the whole corpus: {self.unplaced}.\n"
            "Accuracy is over all uses; sense scores are over true connectives, F1 weighted by class size.",
            self._totals_table(),
            self._connectives_table(),
            self._confusion_table(),
            f"Expected calibration error: {self.calibration_error:.3f}\n{self._calibration_table()}",
        ]
        if self.genres:
            sections.append(self._genres_table())
        return "\n\n".join(sections)

    def _totals_table(self) -> str:
        totals = {"model": self.model, "commonest class": self.commonest} | self.ablations
        rows = [
            (name, scores.accuracy, scores.span_f1, scores.sense_accuracy, scores.sense_f1)
            for name, scores in totals.items()
        ]
        return table(["", "accuracy", "span F1", "sense accuracy", "sense F1"], rows, digits=3)

    def _connectives_table(self) -> str:
        rows = [
            (
                name,
                _show_counts(report.training),
                _show_counts(report.test),
                report.model.accuracy,
                report.commonest.accuracy,
                report.model.sense_f1,
                report.commonest.sense_f1,
            )
            for name, report in self.connectives.items()
        ]
        return table(["connective", "training", "test", "accuracy", "commonest", "sense F1", "commonest"], rows)

    def _confusion_table(self) -> str:
        """The columns are headed by the numbers of the rows, since names would make them too wide."""
        classes = sorted(set(self.confusion).union(*self.confusion.values()))
        header = ["gold \\ answer"]
        rows = []
        for number, gold in enumerate(classes, 1):
            answers = self.confusion.get(gold, {})
            counts = [answers.get(answer, 0) for answer in classes]
            header.append(str(number))
            rows.append((f"{number} {gold}", *counts))
        return table(header, rows)

    def _calibration_table(self) -> str:
        rows = [(each.count, each.confidence, each.accuracy) for each in self.calibration]
        return table(["answers", "confidence", "accuracy"], rows)

    def _genres_table(self) -> str:
        rows = [
            (name, report.examples, report.model.accuracy, report.commonest.accuracy)
            for name, report in self.genres.items()
        ]
        return table(["genre", "examples", "accuracy", "commonest"], rows)


def _connective_reports(predictions: Sequence[Prediction], training: LabelCounts) -> dict[str, ConnectiveReport]:
    by_connective = defaultdict(list)
    for prediction in predictions:
        by_connective[prediction.connective].append(prediction)
    reports = {}
    for name, own in sorted(by_connective.items()):
        training_counts = training.get(name, Counter())
        test_counts = Counter(prediction.gold for prediction in own)
        reports[name] = ConnectiveReport(
            training=dict(training_counts.most_common()),
            test=dict(test_counts.most_common()),
            model=scores_of(own),
            commonest=scores_of(commonest_class(own)),
        )
    return reports


def _confusion(predictions: Sequence[Prediction]) -> dict[str, dict[str, int]]:
    counts: LabelCounts = defaultdict(Counter)
    for prediction in predictions:
        answer = best_class(prediction.probabilities)
        counts[prediction.gold][answer] += 1
    return {gold: dict(answers) for gold, answers in sorted(counts.items())}


def _calibration(predictions: Sequence[Prediction]) -> list[CalibrationBin]:
    by_bin = defaultdict(list)
    for prediction in predictions:
        confidence = max(prediction.probabilities.values())
        is_right = best_class(prediction.probabilities) == prediction.gold
        # A confidence of 1 belongs to the last bin.
        index = min(int(confidence * _CALIBRATION_BINS), _CALIBRATION_BINS - 1)
        by_bin[index].append((confidence, is_right))
    bins = []
    for _, answers in sorted(by_bin.items()):
        mean_confidence, accuracy = np.mean(answers, axis=0).tolist()
        bins.append(CalibrationBin(len(answers), mean_confidence, accuracy))
    return bins


def _calibration_error(bins: Sequence[CalibrationBin]) -> float:
    """The mean gap between confidence and accuracy, with each bin weighted by its size."""
    gaps = sum(each.count * abs(each.confidence - each.accuracy) for each in bins)
    answers = sum(each.count for each in bins)
    return gaps / max(answers, 1)


def _show_counts(counts: dict[str, int]) -> str:
    """As in `12: 9 CAUSE, 3 NONE`."""
    by_class = ", ".join(f"{count} {name}" for name, count in counts.items())
    return f"{sum(counts.values())}: {by_class}"
