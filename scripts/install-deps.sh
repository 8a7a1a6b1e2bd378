#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing, saying first which. It needs root or sudo only if any are.
#
# Usage: scripts/install-deps.sh [build|wheel|test]
set -euo pipefail

packages=(build-essential git ca-certificates pkg-config libclang-dev libopenmpi-dev openmpi-bin libhdf5-dev libfftw3-dev)
case ${1:-build} in
build) ;;
wheel) packages+=(python3 python3-venv) ;;
test)
    packages+=(python3 python3-venv shellcheck r-base-core r-cran-hdf5r octave hdf5-tools)
    packages+=(slurmctld slurmd slurm-client slurm-wlm-basic-plugins munge iproute2 procps)
    packages+=(slurmdbd mariadb-server-core)
    # reticulate embeds Python, which takes its shared library.
    packages+=(r-cran-reticulate libpython3-dev)
    ;;
*)
    echo "usage: $0 [build|wheel|test]" >&2
    exit 2
    ;;
esac

if ! command -v cargo >/dev/null; then
    echo "cargo is not on the PATH; install Rust from https://rustup.rs" >&2
    exit 1
fi
if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. It needs the likes of: ${packages[*]}" >&2
    exit 0
fi

missing=()
for package in "${packages[@]}"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
        missing+=("$package")
    fi
done
((${#missing[@]})) || exit 0

echo "Installing with apt-get: ${missing[*]}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get --quiet --option DPkg::Lock::Timeout=120)
if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
        echo "That takes root or sudo. Ask an administrator to install them, and run this again." >&2
        exit 1
    fi
    apt=(sudo "${apt[@]}")
fi
"${apt[@]}" update >&2
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
