"""The time and memory that scoring takes, on copies of the recorded Europarl output."""

import os
import sys
from pathlib import Path

from benchmarks.command_cost import cost
from benchmarks.common import MODEL
from mtconn.io.display import table
from mtconn.io.lines import read_lines
from mtconn.io.outputs import write_lines
from mtconn.text.preparation import detokeniser

TEXTS = {"source": "en", "reference": "fr", "baseline": "base.fr", "system": "prototype.fr"}
CONNECTIVES_ON_A_LINE = 100_000
COMMANDS = {
    "eval": "mtconn-eval --source source --reference reference baseline system",
    "delta": "rm -f sheet key; mtconn-delta sample --source source --reference reference baseline system "
    "--sheet sheet --key key",
    "tune": "mtconn-tune --source source --reference reference baseline system -o thresholds",
}
SACREBLEU = "sacrebleu plain/reference -i plain/baseline plain/system --paired-bs"


def write_copies(copies: int) -> None:
    """Each copy's lines start with a word of its own, so that no cache can answer for another copy."""
    for name, suffix in TEXTS.items():
        lines = list(read_lines(MODEL / f"europarl.{suffix}"))
        plain = list(map(detokeniser(suffix[-2:]), lines))
        for folder, text in ((".", lines), ("plain", plain)):
            write_lines(f"{folder}/{name}", (f"N{copy} {line}" for copy in range(copies) for line in text))


def speed_rows(copies: int, tries: int) -> list[tuple[object, ...]]:
    """sacrebleu always gets detokenised text, and computes BLEU alone. Each time is the best of the tries."""
    write_copies(copies)
    commands = [SACREBLEU, COMMANDS["eval"], f"cd plain; {COMMANDS['eval']}"]
    rounds = [[cost(command).cpu_seconds for command in commands] for _ in range(tries)]
    sacrebleu, tokenised, plain = map(min, zip(*rounds, strict=True))
    lines = sum(1 for _ in read_lines("source"))
    return [
        (f"{lines} tokenised lines", tokenised, sacrebleu, tokenised / sacrebleu),
        (f"{lines} plain lines", plain, sacrebleu, plain / sacrebleu),
    ]


def memory_rows(size: str) -> list[tuple[object, ...]]:
    costs = {name: cost(command) for name, command in COMMANDS.items()}
    return [(name, size, used.cpu_seconds, used.megabytes) for name, used in costs.items()]


def write_long_line() -> None:
    write_lines("source", ["since it rained , " * CONNECTIVES_ON_A_LINE])
    for name, word in {"reference": "car", "baseline": "depuis", "system": "comme"}.items():
        write_lines(name, [f"{word} il pleut , " * CONNECTIVES_ON_A_LINE])


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[1])
    speed = [*speed_rows(copies=1, tries=3), *speed_rows(copies=10, tries=1)]
    print(table(["mtconn-eval on", "CPU seconds", "sacrebleu --paired-bs", "ratio"], speed), end="\n\n", flush=True)
    memory = memory_rows("17,330 lines")
    write_copies(100)
    memory += memory_rows("173,300 lines")
    write_long_line()
    memory += memory_rows("100,000 connectives on a line")
    print(table(["command", "input", "CPU seconds", "MB"], memory, digits=0))
