# shellcheck shell=bash disable=SC2034
# What differs from cluster to cluster. Edit this file, or put your changes in another and give that to `submit --site`.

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

# Becomes the launcher of the ranks. With Open MPI's own:
#   exec mpirun -n "$SLURM_NTASKS" --map-by "slot:PE=$SLURM_CPUS_PER_TASK" "$@"
launch() {
    exec srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=1 "$@"
}
