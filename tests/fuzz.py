"""Damage a valid input of every parser in seeded, random ways: `make fuzz`. Anything but a one-line error is a fault.

Inputs are changed token by token, and JSON value by value, so that most still get past the outer syntax.
One that brings a new kind of error, or that is accepted, may be changed further.
"""

import argparse
import json
import logging
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
import warnings
from contextlib import chdir, suppress
from functools import lru_cache
from pathlib import Path

from mtconn import MtconnError
from mtconn.files.display import table
from tests.fuzz_parsers import parsers

_TOKEN = re.compile(rb'"[^"\n]{0,40}"|[\w.+-]+|.', re.DOTALL)
_ODD_TOKENS = [
    *b"0 -1 1 2 99 0.5 -0.0 1e999 1e-999 nan NaN inf Infinity 99999999999999999999 0,9 1..0 0-99 0p0".split(),
    *b'null true [] {} [[]] [null] {"a":1} "" " "" \' _ __ | || ||| @@ < > /> </ <a> & &#124; &#0; &#xD800;'.split(),
    *rb"# = , ; : / \ ( ) [ ] { } % * ? + $ ~ ~nobodyx . .. - since since_CAUSE NONE \u0000 \ud800".split(),
    *(text.encode() for text in ("²", "٣", "İ", "ß", "但", "…", "’", "e\u0301", "\u00a0", "\u2028", "\ufeff")),
    *(b" ", b"\t", b"\n", b"\r", b"\r\n", b"\0", b"\xff", b"\xc3", b"9" * 5000, b"(" * 2000, b"[" * 2000),
]
_ODD_VALUES = [
    None,
    True,
    0,
    -1,
    2,
    99,
    10**30,
    0.5,
    1e308,
    float("inf"),
    float("nan"),
    [],
    {},
    [[]],
    [0],
    [None],
    [""],
]
_ODD_VALUES += ["", " ", "a", "a b", "a … ", "since", "CAUSE", "NONE", "A/B", "_", "(", "\n", "\0", "\ud800", {"a": 1}]
_MOST_SEEDS = 50
_HANG_SECONDS = 20


class Hang(BaseException):
    """No `except Exception` in a parser may swallow it."""


def _raise_hang(*_):
    raise Hang


def mutate(data, chance):
    if data.startswith(b"{") and chance.random() < 0.8:
        with suppress(ValueError, RecursionError):
            return _mutate_json(data, chance)
    return _mutate_tokens(data, chance)


def _mutate_json(data, chance):
    """Walk down from a line's object to a random value, and replace, rename or remove it."""
    lines = data.splitlines()
    at = chance.randrange(len(lines))
    value = root = [json.loads(lines[at])]
    while isinstance(value, dict | list) and value and (value is root or chance.random() < 0.85):
        parent, key = value, chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = parent[key]
    odd = chance.choice(_ODD_VALUES)
    if parent is root or chance.random() < 0.7:
        parent[key] = odd
    elif isinstance(parent, dict) and isinstance(odd, str):
        parent[odd] = parent.pop(key)
    else:
        del parent[key]
    lines[at] = json.dumps(root[0]).encode()
    return b"\n".join(lines)


@lru_cache(maxsize=5000)
def _tokens_of(data):
    return _TOKEN.findall(data) or [b""]


def _mutate_tokens(data, chance):
    tokens = _tokens_of(data).copy()
    for _ in range(chance.choice((1, 1, 1, 2, 2, 4))):
        at = chance.randrange(len(tokens))
        end = at + chance.choice((1, 1, 2, 3, 10, 50))
        match chance.randrange(8):
            case 0 | 1:
                tokens[at] = chance.choice(_ODD_TOKENS)
            case 2:
                tokens[at] += chance.choice(_ODD_TOKENS)
            case 3:
                tokens[at] = chance.choice(tokens)
            case 4:
                tokens[at:end] = [b""]
            case 5:
                tokens.insert(chance.choice((at, chance.randrange(len(tokens)))), b"".join(tokens[at:end]))
            case 6:
                cut = chance.randrange(len(tokens[at]) + 1)
                tokens[at] = tokens[at][:cut] + chance.randbytes(chance.randrange(2)) + tokens[at][cut + 1 :]
            case 7:
                # One step to the side keeps a list or a bracket whole more often than a jump does.
                tokens[at:end] = [chance.choice(_ODD_TOKENS), *tokens[at:end][1:-1]]
    return b"".join(tokens)


class Target:
    """A file, the call that reads it, and what came of the inputs tried so far."""

    def __init__(self, name, parse):
        self.name, self._path, self._parse = name, Path(name), parse
        self._valid = self._path.read_bytes()
        self._seeds = [self._valid]
        self._refusals = set()
        self.inputs = self.accepted = 0
        self.seconds = 0.0
        self.faults = {}
        parse()  # the valid input must pass, or nothing behind the first check is tried

    def run(self, count, chance):
        signal.signal(signal.SIGVTALRM, _raise_hang)
        start = time.process_time()
        for _ in range(count):
            seed = self._valid if chance.random() < 0.5 else chance.choice(self._seeds)
            self._try(mutate(seed, chance), chance)
        self._path.write_bytes(self._valid)
        self.seconds += time.process_time() - start

    def _try(self, data, chance):
        self.inputs += 1
        self._path.unlink()  # quicker than emptying it, which some file systems answer with a flush
        self._path.write_bytes(data)
        signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
        try:
            self._parse()
        except (MtconnError, OSError) as error:
            kind = str(error)[-20:]
            if kind not in self._refusals and len(self._refusals) < 10 * _MOST_SEEDS:
                self._refusals.add(kind)
                self._keep(data, chance)
        except (Exception, Hang) as error:
            self.faults.setdefault(_place_of(error), (data, traceback.format_exc()))
        else:
            self.accepted += 1
            self._keep(data, chance)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _keep(self, data, chance):
        if len(data) < 2 * len(self._valid) + 200:
            self._seeds.append(data)
            if len(self._seeds) > _MOST_SEEDS:
                del self._seeds[chance.randrange(_MOST_SEEDS)]


def fuzz(inputs, seed=0, only="", batch=20):
    """Try so many inputs, in the working folder, giving each parser about the same time."""
    chance = random.Random(seed)
    targets = [Target(name, parse) for name, parse in parsers().items() if re.search(only, name)]
    for _ in range(inputs // batch):
        min(targets, key=lambda target: target.seconds).run(batch, chance)
    return targets


def _place_of(error):
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "site-packages" not in frame.filename and "/lib/" not in frame.filename]
    return f"{type(error).__name__} in {Path(own[-1].filename).name}, line {own[-1].lineno}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", type=Path, help="the folder for each input that shows a fault, and its traceback")
    parser.add_argument("--inputs", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", metavar="PATTERN", help="only the parsers of files with such a name")
    args = parser.parse_args()
    logging.disable()
    warnings.simplefilter("ignore")
    os.environ.pop("MOSES_ROOT", None)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        targets = fuzz(args.inputs, args.seed, args.only)
    rows = [(target.name, target.inputs, target.accepted, len(target.faults), target.seconds) for target in targets]
    totals = [sum(row[column] for row in rows) for column in range(1, 5)]
    print(table(["file", "inputs", "accepted", "faults", "CPU seconds"], [*rows, ("all", *totals)], digits=0))
    args.faults.mkdir(parents=True, exist_ok=True)
    for target in targets:
        for number, (place, (data, trace)) in enumerate(target.faults.items(), 1):
            saved = args.faults / f"{target.name.replace('/', '-')}.{number}"
            saved.write_bytes(data)
            Path(f"{saved}.txt").write_text(trace, errors="backslashreplace")
            print(f"{saved}: {place}: {trace.splitlines()[-1][:100]!a}")
    return any(target.faults for target in targets)


if __name__ == "__main__":
    sys.exit(main())
