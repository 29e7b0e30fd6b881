#!/bin/sh
# Install mtconn into a clean environment outside the checkout, and run everything that it ships.
# check_install.sh [REQUIREMENT]: a wheel is built here unless something else, such as a git URL, is given.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

python3 -m venv env
PATH=$work/env/bin:$PATH
export PIP_DISABLE_PIP_VERSION_CHECK=1
[ $# -gt 0 ] || pip wheel --quiet --no-deps "$checkout"
pip install --quiet "${1:-$(echo ./mtconn-*.whl)}"

for command in $(sed -n 's/^\(mtconn-[a-z]*\) = .*/\1/p' "$checkout/pyproject.toml"); do
    "$command" --version
done
for model in eu pt pdtb100; do
    echo "we stayed , since it was raining ." | mtconn-tag --model $model | grep since_CAUSE
done
echo "但是 他 没有 来 。" | mtconn-tag --model zh | grep _COMPARISON
echo "since 1990" | mtconn-tag --model pt-full 2>&1 | grep "pip install '.\[parse\]'"
python -c "import mtconn; mtconn.Tagger('pt-plus')"
sh "$checkout/examples/demo/run.sh" demo | grep "3 of 5 lines changed"
