"""How many lines an overlay translates as full rewriting does, over text, probing and compact tables."""

import argparse
from pathlib import Path

from benchmarks.command_cost import cost
from benchmarks.common import MODEL
from moses_scripts.experiment.steps import shell
from mtconn.io.display import table
from mtconn.io.lines import read_lines, read_parallel
from phrase_table_tools.moses_ini import MosesIni
from phrase_table_tools.programs import find_program

HEADER = ["tables", "entries from", "CPU seconds", "folder, MB", "lines as from full rewriting"]
# Each kind of phrase table, with the arguments of the tool that makes it.
BINARISERS = {
    "ProbingPT": ("CreateProbingPT", "--input-pt {} --output-dir {} --num-scores 4"),
    "PhraseDictionaryCompact": ("processPhraseTableMin", "-in {} -out {} -nscores 4"),
}


def run(tool: str, arguments: str, *paths: Path) -> None:
    cost(shell("{} " + arguments, find_program(tool), *paths))


def systems(work: Path) -> dict[str, Path]:
    """The moses.ini of the model with each kind of table. The binary ones share a compact reordering table."""
    ini = MosesIni(MODEL / "moses.ini")
    phrases, reordering, language = (feature for feature in ini.features if "path" in feature.options)
    phrase_text = ini.file_of(phrases)
    reordering_text = ini.file_of(reordering)
    run("build_binary", "{} {}", ini.file_of(language), work / "lm")
    run("processLexicalTableMin", "-in {} -out {}", reordering_text, work / "reordering")
    language.options["path"] = str(work / "lm")
    files = {}
    for kind in ("PhraseDictionaryMemory", *BINARISERS):
        is_binary = kind in BINARISERS
        if is_binary:
            run(*BINARISERS[kind], phrase_text, work / kind)
        phrases.kind = kind
        phrases.options["path"] = str(work / kind if is_binary else phrase_text)
        reordering.options["path"] = str(work / "reordering" if is_binary else reordering_text)
        files[kind.removeprefix("PhraseDictionary")] = work / f"{kind}.ini"
        ini.save(work / f"{kind}.ini")
    return files


def row(ini: Path, options: str, name: str, folder: Path, full: Path) -> list[object]:
    seconds = cost(shell("mtconn-rewrite {} {} ", ini, folder) + options).cpu_seconds
    megabytes = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    output = folder / "output"
    decode = shell("{} -f {}", find_program("moses"), folder / "moses.ini")
    cost(shell("mtconn-tag --model {} {} | ", folder, MODEL / f"{name}.en") + decode + shell(" > {}", output))
    same = sum(own == other for own, other in read_parallel(output, full / "output"))
    lines = len(list(read_lines(output)))
    return [seconds, megabytes, f"{same} of {lines}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a new folder")
    parser.add_argument("--text", default="tune", help="the set to translate")
    parser.add_argument("--other", default="europarl", help="the set that stands for other text")
    args = parser.parse_args()
    work = args.work.absolute()
    work.mkdir(parents=True)
    inis = systems(work)
    own = shell("--corpus {}", MODEL / f"{args.text}.en")
    other = shell("--corpus {}", MODEL / f"{args.other}.en")
    trials = [
        ("Memory", "full rewriting", ""),
        ("Memory", "--overlay", "--overlay"),
        ("ProbingPT", "--text-tables", shell("--text-tables {}", inis["Memory"])),
        ("ProbingPT", "--corpus, the input", own),
        ("Compact", "--corpus, the input", own),
        ("ProbingPT", "--corpus, other text", other),
    ]
    rows = [
        [kind, source, *row(inis[kind], options, args.text, work / str(number), work / "0")]
        for number, (kind, source, options) in enumerate(trials)
    ]
    print(table(HEADER, rows))


if __name__ == "__main__":
    main()
