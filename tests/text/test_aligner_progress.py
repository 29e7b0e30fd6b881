import sys

from mtconn.text.bitext import pair_of
from mtconn.text.links import align


def test_a_terminal_sees_every_pass_over_the_pairs(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    list(align([pair_of(1, ("it rains", "il pleut"))], sample=1))
    shown = capsys.readouterr().err
    for label in ("sampling", "counting words", "numbering words", "learning links", "aligning"):
        assert label in shown
