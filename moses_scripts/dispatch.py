"""mtconn: the list of commands, and the start of each. `mtconn tag` is `mtconn-tag`.

Every command starts here, before anything slow is imported, so that an early Ctrl-C prints no traceback.
"""

import importlib
import signal
import sys


class Command:
    """A command, which is imported when it is called. pyproject.toml makes a program of each."""

    def __init__(self, name: str, module: str, summary: str) -> None:
        self.name = name
        self.module = module
        self.summary = summary

    def __call__(self) -> int:
        # There is nothing to tidy away yet, and the command installs a handler of its own.
        if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        try:
            module = importlib.import_module(self.module)
            status: int = getattr(module, f"{self.name}_command")()
        except (ImportError, MemoryError) as error:
            cause = str(error).strip().rpartition("\n")[2] or "out of memory"
            problem = f"cannot load a library ({cause}); free some memory, or install mtconn again"
            print(f"mtconn-{self.name}: error: {problem}", file=sys.stderr)
            return 1
        return status


learn = Command("learn", "mtconn.cli.training", "learn the ambiguous words of any language pair from a parallel corpus")
rewrite = Command("rewrite", "phrase_table_tools.cli", "give a trained Moses model entries for tagged words")
translate = Command("translate", "moses_scripts.cli", "translate a plain document with such a model")
tag = Command("tag", "mtconn.cli.tagging", "write each connective's sense onto it, for Moses to read")
route = Command("route", "mtconn.cli.tagging", "send each sentence to the tagged system or to the baseline")
decode = Command("decode", "moses_scripts.cli", "stand in for Moses, to try things without it")
evaluate = Command("eval", "mtconn.cli.evaluation", "score translations against a reference")
diff = Command("diff", "moses_scripts.trial", "try the tags on a document: what changes, and whether it is better")
delta = Command("delta", "mtconn.cli.evaluation", "write a blind sheet for people to judge, and score it")
tune = Command("tune", "mtconn.cli.evaluation", "choose how sure the classifier must be before it tags")
spot = Command("spot", "mtconn.cli.tagging", "label connectives by their translations in a parallel corpus")
train = Command("train", "mtconn.cli.training", "train and score a classifier on labelled text")
project = Command("project", "mtconn.cli.training", "carry English labels over to another language")
corpus = Command("corpus", "mtconn.cli.tagging", "tag a corpus to train or tune Moses on")
experiment = Command("experiment", "moses_scripts.cli", "train, tune, decode and score many systems")

JOBS = {
    "Daily commands": (rewrite, diff, translate, evaluate, learn, tag),
    "The papers' tools": (spot, train, project, corpus, experiment, route, tune, delta, decode),
}
COMMANDS = {command.name: command for commands in JOBS.values() for command in commands}


def main() -> int:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name == "help" and arguments:
        name, arguments = arguments[0], ["--help"]
    if name in COMMANDS:
        sys.argv = [f"mtconn-{name}", *arguments]
        return COMMANDS[name]()
    if name in ("help", "--help", "-h"):
        return _show(_overview())
    if name == "--version":
        from mtconn import __version__

        return _show(f"mtconn {__version__}")
    from difflib import get_close_matches

    nearest = get_close_matches(name, COMMANDS, n=1)
    mend = f"did you mean {nearest[0]}?" if nearest else "run mtconn alone for the list"
    print(f"mtconn: error: no command {name!r}; {mend}", file=sys.stderr)
    return 2


def _overview() -> str:
    lines = [
        "usage: mtconn COMMAND [OPTION...]",
        "",
        "Sense-labelled discourse connectives for Moses-style translation.",
    ]
    for job, commands in JOBS.items():
        lines += ["", f"{job}:"]
        lines += [f"  {command.name:<12}{command.summary}" for command in commands]
    lines += ["", "mtconn COMMAND is also mtconn-COMMAND. Each has --help.", ""]
    lines += ["example:", "  mtconn rewrite model/moses.ini tagged/", "  mtconn translate tagged/ < document.txt"]
    return "\n".join(lines)


def _show(text: str) -> int:
    from mtconn.cli.common import command, show

    return command(lambda: show(text))()
