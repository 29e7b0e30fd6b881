"""The time and memory of what users wait for, each beside its peer in the same run."""

import argparse
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path
from threading import Thread
from xmlrpc.server import SimpleXMLRPCServer

from benchmarks.command_cost import Cost, cost
from benchmarks.common import DATA, MODEL
from moses_scripts.experiment.steps import shell
from mtconn.io.display import table
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines
from phrase_table_tools.programs import find_program

SIZES = {"small": 40_000, "large": 400_000}
# `eu-wide` stands for the models that mtconn-learn makes.
MODELS = ("eu", "en", "eu-wide")
GROWING = {
    "mtconn-tag": "mtconn-tag < {0}.tok > out",
    "mtconn-corpus": "mtconn-corpus {0}.tok {0}.tok out",
    "mtconn-route": "mtconn-route --baseline cat --tagged cat < {0}.tok > out",
    "mtconn-learn": "mtconn-learn --raw --languages en fr {0}.en {0}.fr --output out",
}
PARTS = ("tagging", "learning", "server", "system", "preparing")
SENTENCE = "Since the road was closed, we took the train."
FRENCH = "puisque la route était fermée , nous avons pris le train ."
# One try of a short command says little.
_TRIES = 5
_RATIO_COLUMNS = ("CPU s", ": CPU s", "ratio")
_COST_COLUMNS = ("seconds", "CPU s", "MB")
# An experiment's first step alone, for the configuration in the first argument.
_PREPARE = """
import sys
from moses_scripts.experiment import commands, config, preparation, steps
settings = config.read_config(sys.argv[1])
preparation.prepare_training(steps.Steps(settings.work, False), commands.MosesCommands(settings.threads), settings)
"""


@cache
def corpus(size: str) -> str:
    """Write `SIZE.en` and `SIZE.fr`, and give their stem."""
    for language in ("en", "fr"):
        years = sorted(DATA.glob(f"en-fr/europarl-20*.{language}.gz"))
        lines = chain.from_iterable(map(read_lines, years))
        write_lines(f"{size}.{language}", islice(lines, SIZES[size]))
    return size


@cache
def tokenising(size: str) -> Cost:
    """It leaves `SIZE.tok`."""
    return cost(f"sacremoses -q -l en tokenize < {corpus(size)}.en > {size}.tok")


def ratio(work: str, first: Cost, second: Cost) -> list[object]:
    return [work, first.cpu_seconds, second.cpu_seconds, first.cpu_seconds / second.cpu_seconds]


def tagging() -> str:
    peer = tokenising("large")
    rows = []
    for model in MODELS:
        rows.append(ratio(f"sacremoses : --model {model}", peer, cost(f"mtconn-tag --model {model} < large.tok")))
    return table([f"tagging {SIZES['large']:,} lines", *_RATIO_COLUMNS], rows, 1)


def learning() -> str:
    """Learning beside the tokeniser, and how each command grows with its input."""
    peer = tokenising("small")
    tokenising("large")
    growth = []
    on_small = {}
    for name, command in GROWING.items():
        small = cost("rm -rf out; " + command.format("small"))
        large = cost("rm -rf out; " + command.format("large"))
        on_small[name] = small
        growth.append([*ratio(name, large, small), large.megabytes, small.megabytes])
    row = ratio("mtconn-learn --raw : sacremoses", on_small["mtconn-learn"], peer)
    first = table([f"learning from {SIZES['small']:,} pairs", *_RATIO_COLUMNS], [row], 1)
    second = table([f"{SIZES['large']:,} : {SIZES['small']:,} lines", *_RATIO_COLUMNS, "MB", ": MB"], growth, 1)
    return f"{first}\n\n{second}"


def server() -> str:
    """Only the client is timed, so a server that always answers alike will do."""
    folder = rewritten("tagged")
    with constant_server() as address:
        own = cost(shell("echo {} | mtconn-translate {} --server {}", SENTENCE, folder, address), _TRIES)
    peer = cost(shell("echo {} | sacremoses -q -l en tokenize", SENTENCE), _TRIES)
    return table(["one sentence", *_RATIO_COLUMNS], [ratio("mtconn-translate --server : sacremoses", own, peer)])


@contextmanager
def constant_server() -> Iterator[str]:
    with SimpleXMLRPCServer(("127.0.0.1", 0), logRequests=False) as listener:
        listener.register_function(lambda _: {"text": FRENCH}, "translate")
        Thread(target=listener.serve_forever, daemon=True).start()
        try:
            yield f"127.0.0.1:{listener.server_address[1]}"
        finally:
            listener.shutdown()


def rewritten(folder: str, options: str = "") -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    cost(shell("mtconn-rewrite {} {} ", MODEL / "moses.ini", folder) + options)
    return Path(folder).absolute()


def first_sentence(system: Path) -> str:
    note = ""
    if not system.is_dir():
        note = f"\nThis is the small filtered model, as there is no {system}; make experiment trains that."
        system = rewritten("binarised", "--binarise")
    own = cost(shell("echo {} | mtconn-translate {}", SENTENCE, system), _TRIES)
    write_lines("sentence", [SENTENCE])
    cost(shell("mtconn-tag --model {} sentence -o sentence.tok", system))
    decode = shell("{} -f moses.ini < {}", find_program("moses"), Path("sentence.tok").absolute())
    peer = cost(decode, _TRIES, folder=system)
    rows = [["mtconn-translate", *own], ["Moses alone, on tagged tokens", *peer]]
    return table(["the first sentence from a system", *_COST_COLUMNS], rows) + note


def preparing() -> str:
    """Both sides of a corpus. More threads can only gain where cores are idle."""
    stem = corpus("small")
    texts = [f'[{name}]\nsource = "{stem}.en"\ntarget = "{stem}.fr"' for name in ("train", "tune", "test.same")]
    costs = {}
    for threads in (1, 2):
        write_lines("experiment.toml", [f"threads = {threads}", *texts])
        costs[threads] = cost(shell("rm -rf work; {} -c {} experiment.toml", sys.executable, _PREPARE))
    rows = [[f"threads = {threads}", *own, own.seconds / costs[1].seconds] for threads, own in costs.items()]
    return table([f"tokenising and truecasing {SIZES['small']:,} pairs", *_COST_COLUMNS, "of one thread's time"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--system", type=Path, default="build/europarl/system", help="an English-French system/")
    args = parser.parse_args()
    system = args.system.absolute()
    has_moses = find_program("moses") is not None
    args.work.mkdir(parents=True, exist_ok=True)
    os.chdir(args.work)
    without_moses = {"tagging": tagging, "learning": learning, "server": server}
    with_moses = {"system": lambda: first_sentence(system), "preparing": preparing}
    for part in args.parts:
        if part in with_moses and not has_moses:
            report = f"The part {part} is left out, as it needs Moses; set MOSES_ROOT."
        else:
            report = (without_moses | with_moses)[part]()
        print(report, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
