"""A stand-in for each Moses program that an experiment runs: the same arguments and files, and word-for-word work.

`install` makes the folder for MOSES_ROOT. The programs that take some thought run this file.
"""

import argparse
import ast
import gzip
import re
import sys
from collections import Counter
from pathlib import Path

_PYTHON = f'exec "{sys.executable}" -I -S "{__file__}"'
_CALLED_BY_SCRIPTS = "extract score consolidate lexical-reordering-score extractor kbmira mert pro evaluator".split()
PROGRAMS = {
    "scripts/tokenizer/normalize-punctuation.perl": "cat",
    "scripts/tokenizer/tokenizer.perl": "sed 's/[,.]/ &/g'",
    "scripts/recaser/train-truecaser.perl": r"""tr 'A-Z ' 'a-z\n' < "$2" | sort -u | sed 's|$| (1/1)|' > "$4";""",
    "scripts/recaser/truecase.perl": 'test -e "$2" && tr A-Z a-z',
    "bin/lmplz": "wc -l",
    "bin/build_binary": 'cp "$1" "$2"',
    "scripts/training/train-model.perl": f'{_PYTHON} train "$@"',
    "scripts/training/filter-model-given-input.pl": 'test -e "$3" && mkdir "$1" && cp "$2" "$1/moses.ini"',
    "scripts/training/mert-moses.pl": 'test -s "$1" && test -s "$2" && mkdir mert && cp "$4" mert/moses.ini',
    "bin/moses": f'{_PYTHON} decode "$@"',
} | {f"bin/{name}": "exit 1" for name in _CALLED_BY_SCRIPTS}
INI = """[input-factors]
{factors}
[mapping]
0 T 0
[feature]
PhraseDictionaryMemory name=TranslationModel0 num-features=4 path={table} input-factor={listed} output-factor=0
[weight]
TranslationModel0= 0.2 0.2 0.2 0.2
"""
# An XML option, or a plain token.
_TOKEN = re.compile(r'<c translation="([^"|]*)[^>]*>(.*?)</c>|(\S+)')


def install(root):
    for name, script in PROGRAMS.items():
        program = root / name
        program.parent.mkdir(parents=True, exist_ok=True)
        program.write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
    return root


def options(*flags):
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in flags:
        parser.add_argument(flag)
    return parser.parse_known_args(sys.argv[2:])[0]


def lines(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n") for line in file]


def train():
    """A table of the linked words, with their relative frequencies."""
    given = options("--corpus", "--f", "--e", "--alignment-file", "--alignment", "--translation-factors")
    files = f"{given.corpus}.{given.f}", f"{given.corpus}.{given.e}", f"{given.alignment_file}.{given.alignment}"
    pairs, sources, targets = Counter(), Counter(), Counter()
    for source, target, links in zip(*map(lines, files), strict=True):
        for link in links.split():
            source_at, target_at = map(int, link.split("-"))
            word, translation = source.split()[source_at], target.split()[target_at]
            pairs[word, translation] += 1
            sources[word] += 1
            targets[translation] += 1
    entries = []
    for (word, translation), count in pairs.items():
        inverse, direct = count / targets[translation], count / sources[word]
        entries.append(f"{word} ||| {translation} ||| {inverse:g} {inverse:g} {direct:g} {direct:g} ||| 0-0\n")
    table = Path("model/phrase-table").resolve()
    table.write_text("".join(sorted(entries)), encoding="utf-8")
    factors = ["0", "1"] if given.translation_factors else ["0"]
    Path("model/moses.ini").write_text(INI.format(factors="\n".join(factors), listed=",".join(factors), table=table))
    Path("model/extract.sorted").touch()


def decode():
    """Each word's likeliest translation. Like Moses, it copies a word that it does not know, and links no option."""
    given = options("-f", "-alignment-output-file")
    best = {}
    for entry in lines(re.search(r"path=(\S+)", Path(given.f).read_text())[1]):
        word, translation, scores, *_ = entry.split(" ||| ")
        best[word] = max(best.get(word, (0, "")), (float(scores.split()[2]), translation))
    all_links = []
    for line in sys.stdin:
        if line.startswith("((("):
            line = " ".join(max(arcs, key=lambda arc: arc[1])[0] for arcs in ast.literal_eval(line))
        words, shown, links, position = [], [], [], 0
        for option, covered, token in _TOKEN.findall(line):
            start, position = position, position + len((covered or token).split())
            for word in (option or best.get(token, (0, token.partition("|")[0]))[1]).split():
                if not option:
                    links.append(f"{start}-{len(words)}")
                words.append(word)
                shown.append(word)
            if "-report-segmentation" in sys.argv:
                shown.append(f"|{start}-{position - 1}|")
        all_links.append(" ".join(links) + "\n")
        print(*shown, *(["|||", *links] if "-print-alignment-info" in sys.argv else []), flush=True)
    if given.alignment_output_file:
        Path(given.alignment_output_file).write_text("".join(all_links))


if __name__ == "__main__":
    {"train": train, "decode": decode}[sys.argv[1]]()
