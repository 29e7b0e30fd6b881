"""Faults of sense and frame, and the sentence that opens a report. The model is the shipped `en`."""

import pytest

from mtconn import Comparison, evaluate
from mtconn.evaluation.changes import diff_translations
from mtconn.evaluation.scores import Delta, Faults
from mtconn.evaluation.suspects import check_connectives
from tests.support import write
from tests.support.comparisons import CASES, compare

AFTER = "He resigned after the bank had lost the money."
WRONG, RIGHT = "Il a démissionné après la banque avait perdu.", "Il a démissionné après que la banque a perdu."
ALTHOUGH = "We stayed, although the room was cold."
WHILE = "We must cut costs while protecting the poor."
REASONS = {
    (AFTER, WRONG): "wrong frame",
    (AFTER, RIGHT): None,
    (AFTER, "Il a démissionné après la disparition des fonds."): None,
    (AFTER, "Il a démissionné après la direction a perdu les fonds."): "wrong frame",
    (AFTER, "Il a démissionné, la banque ayant perdu."): None,
    (ALTHOUGH, "Nous sommes restés, mais la salle était froide."): None,
    (ALTHOUGH, "Nous sommes restés, bien que la salle était froide."): "wrong verb form",
    (ALTHOUGH, "Nous sommes restés, bien que la salle soit froide et est vide."): None,
    (ALTHOUGH, "Nous sommes restés, bien que la salle qui est là gèle."): None,
    (WHILE, "Il faut réduire les coûts tout en protéger les pauvres."): "wrong verb form",
    (WHILE, "Il faut réduire les coûts tout en les protégeant."): None,
    ("They have lived here since 1990.", "Ils vivent ici puisque 1990."): "wrong sense",
}


def test_a_translation_must_suit_the_sense_the_frame_and_its_verb():
    source, output = map(list, zip(*REASONS, strict=True))
    (system,) = check_connectives(Comparison(source, None, [output], languages=("en", "fr"))).systems
    expected = {pair: reason for pair, reason in REASONS.items() if reason}
    assert {(each.source, each.translation): each.reason for each in system.suspects} == expected


def test_a_model_without_frames_accepts_what_suits_its_sense_in_a_frame():
    comparison = Comparison([ALTHOUGH], None, [["Nous sommes restés, mais la salle était froide."]], model="eu")
    assert check_connectives(comparison).systems[0].suspects == []


@pytest.mark.parametrize("model", [None, "en"])
def test_faults_are_counted_by_frame_and_leave_the_papers_scores_alone(model):
    outputs = [[WRONG, WRONG, WRONG], [RIGHT, WRONG, "Il a démissionné, la banque avait perdu."]]
    report = evaluate(Comparison([AFTER] * 3, [RIGHT] * 3, outputs, model=model))
    baseline, system = report.systems
    assert baseline.overall.faults == Faults(3, 3, 100, None)
    assert system.frames == {"after TIME-CLAUSE": Faults(2, 1, 50, Delta(1, 2, 0, None))}
    assert (system.overall.delta, system.overall.act.cases) == (Delta(0, 0, 0, None), [0] * 6)
    assert "after TIME-CLAUSE" in str(report)


def test_a_diff_shows_frames_and_which_faults_came_and_went():
    report = diff_translations(Comparison([AFTER] * 2, None, [[WRONG, RIGHT], [RIGHT, WRONG]]))
    mended, broken, summary = str(report).split("\n\n")
    assert "[[after TIME-CLAUSE" in mended
    assert mended.endswith("after: by the lexicon, mended (wrong frame)")
    assert broken.endswith("after: by the lexicon, a new fault (wrong frame)")
    assert "can speak for 2 of them (1 suit their tags better, 1 worse), and not for 0" in summary


@pytest.mark.parametrize("output", ["Il a démissionné, la banque avait perdu.", ""])
def test_a_dropped_connective_is_no_mend(output):
    report = diff_translations(Comparison([AFTER], None, [[WRONG], [output]]))
    assert "mended" not in str(report)
    assert "can speak for 0 of them, and not for 1" in str(report)


def test_a_lexicon_without_frames_is_checked_by_senses():
    write("own.tsv", ["connective\ttranslation\tsenses", "since\tporque\tCAUSE", "since\tdesde\tTEMPORAL"])
    comparison = Comparison(["They have lived here since 1990."], None, [["Viven aquí porque 1990."]], target="own.tsv")
    assert [each.expected_sense for each in check_connectives(comparison).systems[0].suspects] == ["TEMPORAL"]


@pytest.mark.parametrize(
    ("cases", "opening"),
    [
        (CASES[:1] * 9, "system is better than baseline by BLEU (100.00 against 75.98)."),
        (CASES[2:3] * 9, "system is worse than baseline by BLEU (75.98 against 100.00)."),
        (CASES[:3], "system is not distinguishable from baseline by BLEU (84.06 against 84.06)."),
        (CASES[1:2] * 9, "system is not distinguishable from baseline by BLEU (75.98 against 75.98)."),
    ],
)
def test_a_report_opens_with_a_verdict_that_does_not_rest_on_the_lexicon(cases, opening):
    assert str(evaluate(compare(cases))).splitlines()[0] == opening
