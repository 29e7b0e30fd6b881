#!/bin/sh
# The main job on a toy model, with mtconn-decode standing in for Moses: run.sh WORK_DIR
set -eu
demo=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
cd "$1"
rm -rf tagged-model

echo "== Rewrite the model"
mtconn-rewrite "$demo/model/moses.ini" tagged-model 2>&1

echo
echo "== Tag and translate"
mtconn-decode -f "$demo/model/moses.ini" < "$demo/input.en" > baseline.fr
mtconn-tag < "$demo/input.en" | tee tagged.en | mtconn-decode -f tagged-model/moses.ini > output.fr
paste tagged.en baseline.fr output.fr | awk -F '\t' '{ printf "\n%s\n  before: %s\n  after:  %s\n", $1, $2, $3 }'

echo
echo "== Score"
mtconn-eval --source "$demo/input.en" --reference "$demo/reference.fr" baseline.fr output.fr --html report.html
