"""The user's Moses installation, and the commands that run its programs."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from moses_scripts.steps import shell
from mtconn.errors import MtconnError

_NEEDED = (
    *(f"bin/{name}" for name in ("moses", "lmplz", "build_binary", "extract", "score", "consolidate")),
    *(f"bin/{name}" for name in ("lexical-reordering-score", "extractor", "kbmira", "mert", "pro", "evaluator")),
    *(f"scripts/training/{name}" for name in ("train-model.perl", "mert-moses.pl", "filter-model-given-input.pl")),
    *(f"scripts/tokenizer/{name}" for name in ("tokenizer.perl", "normalize-punctuation.perl")),
    *(f"scripts/recaser/{name}" for name in ("train-truecaser.perl", "truecase.perl")),
)
LONGEST_SENTENCE = 80


@dataclass(frozen=True)
class Moses:
    """Every command reads and writes relative to the folder that it runs in."""

    root: Path
    threads: int

    @classmethod
    def find(cls, threads: int) -> "Moses":
        """The Moses that MOSES_ROOT names, checked for everything that an experiment runs."""
        if not os.environ.get("MOSES_ROOT"):
            raise MtconnError("MOSES_ROOT is not set; set it to the Moses folder that holds bin/ and scripts/")
        root = Path(os.environ["MOSES_ROOT"]).resolve()
        missing = [name for name in _NEEDED if not os.access(root / name, os.X_OK)]
        missing += [name for name in ("perl", "bash") if not shutil.which(name)]
        if missing:
            raise MtconnError(f"cannot run {', '.join(missing)}; check MOSES_ROOT ({root}) and finish its build")
        return cls(root, threads)

    def tokenise(self, language: str, source: str, output: str) -> str:
        """Normalise punctuation and tokenise."""
        scripts = self.root / "scripts/tokenizer"
        return shell(
            "{} -l {} < {} | {} -q -l {} -threads {} > {}",
            *(scripts / "normalize-punctuation.perl", language, source),
            *(scripts / "tokenizer.perl", language, self.threads, output),
        )

    def learn_casing(self, corpus: str, model: str) -> str:
        """Train a truecaser."""
        return shell("{} --corpus {} --model {}", self.root / "scripts/recaser/train-truecaser.perl", corpus, model)

    def truecase(self, model: str, source: str, output: str) -> str:
        """Apply a truecaser."""
        return shell("{} --model {} < {} > {}", self.root / "scripts/recaser/truecase.perl", model, source, output)

    def language_model(self, text: Path) -> str:
        """Write a 5-gram model, `lm.bin`."""
        template = "{} -o 5 -S 20% -T . --discount_fallback < {} > lm.arpa && {} lm.arpa lm.bin && rm lm.arpa"
        return shell(template, self.root / "bin/lmplz", text, self.root / "bin/build_binary")

    def train(self, corpus: Path, language_model: Path, factored: bool) -> str:
        """Write `model/moses.ini` from the files `source`, `target` and `alignment` of a folder."""
        links = shell(
            "mkdir model && ln -s {} corpus.src && ln -s {} corpus.tgt && ln -s {} aligned.given",
            *(corpus / name for name in ("source", "target", "alignment")),
        )
        training = shell(
            '{} --root-dir "$PWD" --first-step 4 --corpus "$PWD/corpus" --f src --e tgt --max-phrase-length 5 '
            '--alignment-file "$PWD/aligned" --alignment given --reordering msd-bidirectional-fe --lm {} '
            "--cores {} --parallel --sort-buffer-size 1G",
            *(self.root / "scripts/training/train-model.perl", f"0:5:{language_model}:8", self.threads),
        )
        factors = " --translation-factors 0,1-0 --reordering-factors 0-0" if factored else ""
        return f"{links} && {training}{factors} && rm model/extract.*"

    def filter(self, ini: Path, text: str | Path) -> str:
        """Write `model/moses.ini`, whose tables hold only what a text needs."""
        return shell("{} model {} {}", self.root / "scripts/training/filter-model-given-input.pl", ini, text)

    def tune(self, ini: str, source: str, reference: str, rounds: int, pop_limit: int) -> str:
        """Write `mert/moses.ini`, tuned with batch MIRA."""
        return shell(
            '{} {} {} {} {} --mertdir {} --working-dir "$PWD/mert" --batch-mira --return-best-dev '
            "--predictable-seeds --maximum-iterations {} --decoder-flags {}",
            *(self.root / "scripts/training/mert-moses.pl", source, reference, self.root / "bin/moses", ini),
            *(self.root / "bin", rounds, self._search(pop_limit)),
        )

    def decode(self, ini: str | Path, pop_limit: int) -> str:
        """A decoder from standard input to standard output."""
        return f"{shell('{} -f {}', self.root / 'bin/moses', ini)} {self._search(pop_limit)}"

    def _search(self, pop_limit: int) -> str:
        return f"-threads {self.threads} -search-algorithm 1 -cube-pruning-pop-limit {pop_limit} -s {pop_limit} -v 0"
