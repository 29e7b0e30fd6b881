"""The fuzzer of `make fuzz` finds a fault, and still fits the parsers."""

import random

from tests.fuzz import Target, fuzz
from tests.support import write


def test_a_careless_parser_is_caught():
    numbers = write("numbers", "1 2 3\n")
    target = Target("numbers", lambda: [int(word) for word in numbers.read_text().split()])
    target.run(200, random.Random(0))
    assert {place.split()[0] for place in target.faults} == {"ValueError", "UnicodeDecodeError"}


def test_a_short_run_finds_no_fault():
    targets = fuzz(inputs=200, batch=2)
    assert all(target.inputs for target in targets)
    assert [trace for target in targets for _, trace in target.faults.values()] == []
