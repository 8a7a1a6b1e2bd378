#!/bin/bash
# Every job that `submit` queues. It runs one COMMAND of hololex; in a job array, each task runs its own.
# With a LAUNCHER it starts ranks, which save their work on SIGUSR1, SLURM's warning of the time limit.
#
#   job.sbatch FOLDER SITE LAUNCHER COMMAND...
set -eo pipefail
# Under --export=NONE, srun would not pass the modules on to the ranks.
export SLURM_EXPORT_ENV=ALL
# The job is on its cluster now, and srun and scontrol must speak to that one.
unset SLURM_CLUSTERS
# shellcheck source=slurm/common.sh
source "$1/common.sh" "$2"
launcher=$3
shift $((3 + ${SLURM_ARRAY_TASK_ID:-0}))
eval "set -- $1"
[[ $launcher ]] || exec "$HOLOLEX" "$@"

eval "launcher_words=($launcher)"
# shellcheck disable=SC2154
"${launcher_words[@]}" "$HOLOLEX" --threads "$SLURM_CPUS_PER_TASK" "$@" &
process=$!
warned=''
trap 'warned=1 interrupted=1; kill -USR1 "$process" 2>/dev/null || true' USR1
# A signal ends `wait` early, so wait again.
while interrupted='' status=0; wait "$process" || status=$?; [[ $interrupted ]]; do :; done

# 75 means "saved, but not finished". The launcher may report instead that it killed the last ranks as they left.
if [[ $status == 75 || ($warned && $status -gt 128) ]]; then
    # One task of an array has the number of the whole array, so name the task.
    job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
    job=${job:-$SLURM_JOB_ID}
    # Requeuing would bring a cancelled job back.
    if [[ $(scontrol show job "$job") == *" JobState=RUNNING "* ]]; then
        echo "requeuing job $job"
        scontrol requeue "$job"
    fi
fi
# srun exits with 0 when the nodes fail to start the ranks, and that would release the jobs that wait for this one.
[[ $status != 0 || $1 != train ]] || exec "$HOLOLEX" slurm finished "${@:2}"
exit "$status"
