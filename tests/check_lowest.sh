#!/bin/sh
# Run the tests with the lowest version of every dependency that pyproject.toml allows.
# The parse and encoder extras are left out: their models tie them to one release each. Their tests skip.
set -eu
cd "$(dirname "$0")/.."
environment=$PWD/build/lowest

"${PYTHON:-python3}" -m venv --clear "$environment"
grep -oE '"[a-z0-9-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml | sed -E 's/^"//; s/\[.*\]//; s/>=/==/' > "$environment/lowest.txt"
PATH=$environment/bin:$PATH
pip install --quiet --disable-pip-version-check --constraint "$environment/lowest.txt" \
    --editable '.[plot,zh,dask]' hypothesis playwright pytest pytest-xdist
pytest -q -n auto -m "not moses and not slow" "$@"
