"""Small comparisons that the tests of scoring share."""

from mtconn import Comparison, evaluate
from tests.support import write

# The connective in the reference, the baseline and the system: the system meets ACT's cases 1 to 6 in turn.
CASES = [
    ("puisque", "depuis", "puisque"),
    ("puisque", "depuis", "car"),
    ("puisque", "puisque", "depuis"),
    ("puisque", "depuis", "et"),
    ("et", "et", "car"),
    ("et", "et", "et"),
]
ARGUMENTS = ["--source", "source", "--reference", "reference", "baseline", "system"]


def compare(cases=CASES, tail="la route est fermée .", reference="reference", **options):
    """The comparison of files in which each translation starts with its word of a case."""
    write("source", ["since the road is closed ."] * len(cases))
    for column, name in enumerate(["reference", "baseline", "system"]):
        write(name, [f"{case[column]} {tail}" for case in cases])
    return Comparison("source", reference, ["baseline", "system"], **options)


def score(source, reference, output, **options):
    """The report on one translation of one sentence."""
    return evaluate(Comparison([source], [reference], [[output]], **options)).systems[0]
