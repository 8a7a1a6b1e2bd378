#!/usr/bin/env bash
# Runs every evaluation on a level, or on all levels of a run, and saves the results for `hololex report`.
# It needs no SLURM.
set -eo pipefail

if [[ $# -lt 2 ]]; then
    cat >&2 <<'USAGE'
Usage: slurm/evaluate.sh LEVEL|RUN CORPUS [EVALUATION...]

Evaluations: pos pairs types order sentence similarity analogy [default: all]
GOLD names the folder of gold files [default: gold/ in the checkout], and HOLOLEX the program.

Example:
  slurm/evaluate.sh run novels.corpus && hololex report run -o report.html
USAGE
    exit 2
fi
target=$1 corpus=$2 chosen=${*:3}
: "${HOLOLEX:=hololex}" "${GOLD:=$(dirname "$0")/../gold}"

# The list. Each line is an evaluation, its gold file if it has one, and its options.
evaluations() {
    evaluate pos brill-tags.tsv --tags
    evaluate pos kelly-words.txt --tags
    if [[ $number -ge 2 && -e ${level%-*}-$((number - 1)).h5 ]]; then
        evaluate pairs kelly-words.txt --tags
    fi
    evaluate types pmb-supertags.tsv --supertags
    evaluate order kelly-ordering-sentences.txt --corpus="$corpus" --tests
    if wanted sentence && has_words sentence colorless green ideas sleep furiously; then
        evaluate sentence "" --corpus="$corpus"
    fi
    evaluate similarity SimLex-999.txt --pairs
    evaluate similarity wordsim353.csv --pairs
    evaluate similarity men.txt --pairs
    evaluate analogy questions-words.txt --questions
}

wanted() {
    [[ -z $chosen || " $chosen " == *" $1 "* ]]
}

# has_words NAME WORD...: whether the level has the words that an evaluation needs.
has_words() {
    local word
    for word in "${@:2}"; do
        if ! "$HOLOLEX" cosine "$level" "$word" "$word" &>/dev/null; then
            echo "skipped $1: $level lacks the word \"$word\"" >&2
            return 1
        fi
    done
}

# evaluate NAME FILE OPTION...: the last option takes the gold file. One failure does not stop the others.
evaluate() {
    local name=$1 file=${2:+$GOLD/$2} title="$1${2:+ on $2}"
    wanted "$name" || return 0
    if [[ $file && ! -e $file ]]; then
        echo "skipped $title: there is no $file (scripts/fetch-gold.sh fetches it)" >&2
        return
    fi
    printf '\n== %s: %s\n' "$level" "$title"
    "$HOLOLEX" eval "$name" "$level" --save "${@:3}" ${file:+"$file"} || failed+="  $level: $title"$'\n'
}

if [[ -d $target ]]; then levels=("$target"/level-*.h5); else levels=("$target"); fi
for name in "${@:3}"; do
    [[ $name =~ ^(pos|pairs|types|order|sentence|similarity|analogy)$ ]] || { echo "no evaluation is called $name" >&2 && exit 2; }
done
failed=''
for level in "${levels[@]}"; do
    number=$("$HOLOLEX" info "$level" --json | sed -n 's/^ *"level": \([0-9]*\).*/\1/p')
    evaluations
done
if [[ $failed ]]; then
    printf '\nThese evaluations failed:\n%s' "$failed" >&2
    exit 1
fi
