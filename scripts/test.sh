#!/usr/bin/env bash
# Installs what the tests need, saying first what, and runs them. Arguments go to `cargo test`.
#
# Usage: scripts/test.sh [FILTER]
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh test

venv=$PWD/target/venv
# The copy of the list is made last, so an interrupted install is taken up again.
if ! cmp --silent tests/requirements.txt "$venv/requirements.txt"; then
    echo "Installing with pip, into target/venv: $(xargs <tests/requirements.txt)" >&2
    python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement tests/requirements.txt
    cp tests/requirements.txt "$venv/"
fi

PATH=$venv/bin:$PATH cargo test --release --locked "$@"
