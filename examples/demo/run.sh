#!/bin/sh
# The README's path, on a toy model: run.sh WORK_DIR
# Without Moses, mtconn-translate warns and uses its stand-in decoder.
set -eu
demo=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
rm -rf tagged
cp -R "$demo/model" "$demo/document.txt" .
# For those who go on to the tutorial.
cp "$demo/input.en" input.tok.en
cp "$demo/reference.fr" ref.fr
python3 "$demo/make_corpus.py"

step() {
    printf '\n$ %s\n' "$1"
    sh -c "$1" 2>&1
}

step "mtconn-rewrite model/moses.ini tagged/"
step "mtconn-diff --model tagged/ --source document.txt"
step "mtconn-translate tagged/ < document.txt > document.fr"
step "cat document.fr"
