"""The shell commands that run Moses's scripts and programs."""

from pathlib import Path

from moses_scripts.experiment.steps import shell
from mtconn.errors import MtconnError
from phrase_table_tools.programs import find_program

_NEEDED = """
    moses lmplz build_binary extract score consolidate lexical-reordering-score extractor kbmira mert pro evaluator
    scripts/training/train-model.perl scripts/training/mert-moses.pl scripts/training/filter-model-given-input.pl
    scripts/tokenizer/tokenizer.perl scripts/tokenizer/normalize-punctuation.perl
    scripts/recaser/train-truecaser.perl perl bash
""".split()
# The first round scores the starting weights, so it takes a second for any others to be tried.
_FEWEST_ROUNDS = 2
LONGEST_SENTENCE = 80


class MosesCommands:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        found = {name: find_program(name) for name in _NEEDED}
        if missing := [name for name, program in found.items() if not program]:
            raise MtconnError(f"cannot run {', '.join(missing[:3])}; set MOSES_ROOT to a whole build")
        self._programs = {Path(name).name: program for name, program in found.items() if program}

    def tokenise(self, language: str, source: str, output: str) -> str:
        normalise = shell('{} -l {} < "$1"', self._programs["normalize-punctuation.perl"], language)
        tokenise = shell('{} -q -l {} > "$1.out"', self._programs["tokenizer.perl"], language)
        return self._in_parts(f"{normalise} | {tokenise}", source, output)

    def count_spellings(self, corpus: str, output: str) -> str:
        """Write a truecasing model for each part of the corpus, one after another in one file."""
        command = shell('{} --corpus "$1" --model "$1.out"', self._programs["train-truecaser.perl"])
        return self._in_parts(command, corpus, output)

    def _in_parts(self, command: str, source: str, output: str) -> str:
        """Cut a file into a part for each thread. The command reads the part `$1`, and writes `$1.out`."""
        split = shell("split -a 4 -l $(( $(wc -l < {}) / {} + 1 )) {} part.", source, self.threads, source)
        run = shell("echo part.* | xargs -n 1 -P {} bash -o pipefail -c {} bash", self.threads, command)
        join = shell("cat part.*.out > {} && rm part.*", output)
        return f"{split} && {run} && {join}"

    def language_model(self, text: Path) -> str:
        """Write a 5-gram model, `lm.bin`."""
        template = "{} -o 5 -S 20% -T . --discount_fallback < {} > lm.arpa && {} lm.arpa lm.bin && rm lm.arpa"
        return shell(template, self._programs["lmplz"], text, self._programs["build_binary"])

    def train(self, corpus: Path, language_model: Path, factored: bool) -> str:
        """Write `model/moses.ini` from the files `source`, `target` and `alignment` of a folder."""
        links = shell(
            "mkdir model && ln -s {} corpus.src && ln -s {} corpus.tgt && ln -s {} aligned.given",
            corpus / "source",
            corpus / "target",
            corpus / "alignment",
        )
        training = shell(
            '{} --root-dir "$PWD" --first-step 4 --corpus "$PWD/corpus" --f src --e tgt --max-phrase-length 5 '
            '--alignment-file "$PWD/aligned" --alignment given --reordering msd-bidirectional-fe --lm {} '
            "--cores {} --parallel --sort-buffer-size 1G",
            self._programs["train-model.perl"],
            f"0:5:{language_model}:8",
            self.threads,
        )
        factors = " --translation-factors 0,1-0 --reordering-factors 0-0" if factored else ""
        # Training gzips each table several times over, and the lowest level is much the quickest.
        return f"{links} && GZIP=-1 {training}{factors} && rm model/extract.*"

    def filter(self, ini: Path, text: str | Path) -> str:
        """Write `model/moses.ini`, whose tables hold only what a text needs."""
        return shell("{} model {} {}", self._programs["filter-model-given-input.pl"], ini, text)

    def tune(self, ini: str, source: str, reference: str, rounds: int, pop_limit: int) -> str:
        """Write `mert/moses.ini`, tuned with batch MIRA."""
        command = shell(
            "{} {} {} {} {}", self._programs["mert-moses.pl"], source, reference, self._programs["moses"], ini
        )
        command += shell(' --mertdir {} --working-dir "$PWD/mert"', self._programs["mert"].parent)
        command += " --batch-mira --return-best-dev --predictable-seeds"
        command += shell(" --maximum-iterations {}", max(rounds, _FEWEST_ROUNDS))
        return command + shell(" --decoder-flags {}", self._search(pop_limit))

    def decode(self, ini: str | Path, pop_limit: int) -> str:
        return shell("{} -f {} ", self._programs["moses"], ini) + self._search(pop_limit)

    def _search(self, pop_limit: int) -> str:
        settings = {"threads": self.threads, **search_settings(pop_limit), "v": 0}
        return " ".join(f"-{name} {value}" for name, value in settings.items())


def search_settings(pop_limit: int) -> dict[str, int]:
    """Cube pruning. Each name is both a flag of Moses and a section of moses.ini."""
    return {"search-algorithm": 1, "cube-pruning-pop-limit": pop_limit, "s": pop_limit}
