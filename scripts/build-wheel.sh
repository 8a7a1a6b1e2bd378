#!/usr/bin/env bash
# Builds a wheel into target/wheels that carries this system's FFTW and HDF5, for every Python from 3.10.
# It installs on systems whose C library is as new as the wheel's name says, so build it on the oldest that you serve.
#
# Usage: scripts/build-wheel.sh
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-deps.sh wheel

venv=$PWD/target/wheel-venv
echo "Installing with pip, into target/wheel-venv: maturin patchelf" >&2
python3 -m venv "$venv"
"$venv/bin/pip" install --quiet --disable-pip-version-check 'maturin>=1.9.4,<2' patchelf

PATH=$venv/bin:$PATH maturin build --release --auditwheel repair --out target/wheels
