#!/bin/sh
# The installed command works away from the checkout, with only the declared dependencies.
set -eu
project=$(pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"${PYTHON:-python3}" -m venv env
env/bin/pip wheel --quiet --no-deps --wheel-dir . "$project"

for source in ./hitmiss-*.whl "git+file://$project"; do
    env/bin/pip install --quiet "$source"
    env/bin/hitmiss score "$project/examples/expert.xlsx" "$project/examples/v1.jsonl" --fail-under 0.8 >/dev/null
    env/bin/hitmiss report "$project/examples/gold.conll" "$project/examples/pred.conll" -o report.html
    env/bin/pip uninstall --quiet --yes hitmiss
done
