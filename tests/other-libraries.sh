#!/bin/bash
# Builds hololex against MPICH and HDF5 1.10.5, and runs the tests that need that build or the oldest h5py.
# It installs them from conda-forge and PyPI, with micromamba, into FOLDER. The tests on SLURM need root.
#
#   tests/other-libraries.sh [FOLDER]     [default: target/other-libraries]
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$(realpath -m "${1:-target/other-libraries}")

create() {
    [[ -d $folder/$1 ]] || micromamba create --yes --quiet --prefix "$folder/$1" --channel conda-forge "${@:2}"
}
create libraries mpich 'hdf5=1.10.5=nompi*'
create python python=3.9 pip
"$folder/python/bin/pip" install --quiet h5py==3.5.0 'numpy<2'

prefix=$folder/libraries
HDF5_DIR=$prefix MPICC=$prefix/bin/mpicc MPICH_CC=cc \
    cargo rustc --release --locked --target-dir "$folder/target" --bin hololex -- -C "link-arg=-Wl,-rpath,$prefix/lib"
cp "$folder/target/release/hololex" "$prefix/bin/"

HOLOLEX_OTHER_LIBRARIES=$folder cargo test --release --locked --test it other_libraries -- --ignored
