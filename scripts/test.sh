#!/usr/bin/env bash
# Installs what the tests need, saying first what, and runs them: Rust's, and then the Python package's.
#
# Usage: scripts/test.sh [OPTION...]           all tests; the options go to `cargo test`
#        scripts/test.sh FILTER [OPTION...]    some of Rust's
#        scripts/test.sh python [OPTION...]    the Python package's; the options go to pytest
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

PATH=$venv/bin:$PATH

# The package has a folder of its own, so that its program, which lacks MPI, is not on the path of Rust's tests.
test_package() {
    local package=$PWD/target/python
    rm -rf "$package"
    pip install --quiet --disable-pip-version-check --no-deps --target "$package" .
    PATH=$package/bin:$PATH PYTHONPATH=$package pytest --quiet -p no:cacheprovider python/tests "$@"
}

case ${1:--} in
python) test_package "${@:2}" ;;
-*)
    cargo test --release --locked "$@"
    test_package
    ;;
*) cargo test --release --locked "$@" ;;
esac
