# Everything that hololex needs to build and run, without root. See docs/reference/cluster.md.
name: hololex
channels:
  - conda-forge
dependencies:
  - rust >=1.94
  - c-compiler
  - pkg-config
  - libclang  # with the headers of clang, for the bindings to MPI
  - clang
  - openmpi
  - hdf5 1.14.* nompi*
  - fftw * nompi*
