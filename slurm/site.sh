# shellcheck shell=bash disable=SC2034
# What differs from cluster to cluster. Edit this file, or put your changes in another and give that to `submit --site`.
# Then `submit --check -o RUN` tries the settings in a job of one minute.

# Left empty, these are the cluster's defaults.
ACCOUNT=
PARTITION=
# Anything else for every job, such as (--qos=normal --constraint=skylake).
SBATCH_OPTIONS=()

# The program: a name on the PATH, or an absolute path.
HOLOLEX=hololex
# The folder that scripts/fetch-gold.sh has filled.
GOLD=$SLURM_FOLDER/../gold

# The shape of a training job. Each rank has its own copy of the tables, so prefer threads to ranks.
NODES=1
RANKS_PER_NODE=1
THREADS=16

# How jobs ask for memory: node (--mem), cpu (--mem-per-cpu) or none.
MEMORY=node
# What starts the ranks: mpirun, or a plugin from `srun --mpi=list`. Left empty, it follows from the MPI library.
# For a line of your own, define a function such as: launch() { exec mpiexec -n "$SLURM_NTASKS" "$@"; }
LAUNCHER=

# The longest time to ask for. A level that needs more requeues itself.
MAX_MINUTES=240
# The time for the evaluations of one level.
EVALUATION_MINUTES=60
# What one process can count on writing to your run's folder, in MB a second.
WRITE_SPEED=50

# Makes the program and its libraries available, on the login node and in every job. For example:
#   module load gcc openmpi hdf5 fftw
#   export PATH="$HOME/hololex-env/bin:$PATH"
load_modules() {
    :
}
