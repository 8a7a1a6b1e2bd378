#!/usr/bin/env bash
# `hololex eval all`, with the gold files of the checkout. It needs no SLURM.
set -eo pipefail

if [[ $# -lt 2 ]]; then
    cat >&2 <<'USAGE'
Usage: slurm/evaluate.sh LEVEL|RUN CORPUS [EVALUATION...]

Evaluations: pos pairs types order resonance sentence minimal-pairs similarity analogy [default: all]
GOLD names the folder of gold files [default: gold/ in the checkout], and HOLOLEX the program.

Example:
  slurm/evaluate.sh run novels.corpus && hololex report run -o report.html
USAGE
    exit 2
fi
: "${HOLOLEX:=hololex}" "${GOLD:=$(dirname "$0")/../gold}"

options=(--corpus="$2")
if [[ -d $GOLD ]]; then
    options+=(--gold="$GOLD")
else
    echo "there is no folder $GOLD (scripts/fetch-gold.sh fetches the gold files)" >&2
fi
for name in "${@:3}"; do
    options+=(--only="$name")
done
exec "$HOLOLEX" eval all "${options[@]}" -- "$1"
