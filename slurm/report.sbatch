#!/bin/bash
# Gathers the evaluations of one or more runs into a page.
#
#   report.sbatch FOLDER SITE PAGE RUN...
set -eo pipefail
# shellcheck source=slurm/common.sh
source "$1/common.sh" "$2"
exec "$HOLOLEX" report -o "$3" "${@:4}"
