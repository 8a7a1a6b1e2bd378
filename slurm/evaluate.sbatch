#!/bin/bash
# Evaluates one level. The list of evaluations is in evaluate.sh.
#
#   evaluate.sbatch FOLDER SITE RUN SWEEP CORPUS LEVEL
set -eo pipefail
# shellcheck source=slurm/common.sh
source "$1/common.sh" "$2"
member "$3" "$4"
export HOLOLEX GOLD

case $4 in
    # Each of these runs has one level, and only word ordering is asked of it.
    ngrams=*) exec bash "$SLURM_FOLDER/evaluate.sh" "$folder" "$5" order ;;
    *) exec bash "$SLURM_FOLDER/evaluate.sh" "$folder/level-$6.h5" "$5" ;;
esac
