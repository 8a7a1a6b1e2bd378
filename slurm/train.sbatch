#!/bin/bash
# Trains up to a level. On SIGUSR1, which SLURM sends before the time limit, it saves its work and requeues itself.
#
#   train.sbatch FOLDER SITE RUN SWEEP CORPUS [OPTIONS OF TRAIN]
set -eo pipefail
# shellcheck source=slurm/common.sh
source "$1/common.sh" "$2"
member "$3" "$4"
shift 4
# One task of an array has the number of the whole array, so name the task.
job=${SLURM_ARRAY_JOB_ID:+${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID}
job=${job:-$SLURM_JOB_ID}

train=("$HOLOLEX" train -o "$folder" --threads "$SLURM_CPUS_PER_TASK" "${settings[@]}" "$@")
launch "${train[@]}" &
launcher=$!
trap 'warned=1 interrupted=1; kill -USR1 "$launcher" 2>/dev/null || true' USR1
# A signal ends `wait` early, so wait again.
while interrupted='' status=0; wait "$launcher" || status=$?; [[ $interrupted ]]; do :; done

# 75 means "saved, but not finished". The launcher may report instead that it killed the last ranks as they left.
if [[ $status == 75 || ($warned && $status -gt 128) ]]; then
    # Requeuing would bring a cancelled job back.
    if [[ $(scontrol show job "$job") == *" JobState=RUNNING "* ]]; then
        echo "requeuing job $job"
        scontrol requeue "$job"
    fi
fi
# srun exits with 0 when the nodes fail to start the ranks, and that would release the jobs that wait for this one.
if [[ $status == 0 && $("${train[@]}" --dry-run --json | tr -d ' \n') != *'"pending":[]'* ]]; then
    echo "the launcher ended without an error, but $folder lacks a level; submit the same command again" >&2
    exit 1
fi
exit "$status"
