# shellcheck shell=bash disable=SC2034,SC2154
# The part of `submit` that checks a request and finds what it needs, in a few seconds of a login node's time.

# Text up to this size is prepared on the spot.
SMALL_TEXT_BYTES=20000000

# The size of the inputs, with a compressed file counted as four times its own.
text_bytes() {
    find -L "${inputs[@]}" -type f \( -iregex '.*\.\(gz\|bz2\|xz\|zst\|zip\)' -printf '%s 4\n' -o -printf '%s 1\n' \) |
        awk '{ sum += $1 * $2 } END { printf "%.0f", sum }'
}

# Runs a command, and shows its log only if it fails.
quietly() {
    "$@" 2>"$scratch/log" || { cat "$scratch/log" >&2; exit 1; }
}

# Sets `sample` to a corpus to forecast on. If that only stands in for the real one, `tokens` is a guess at its length.
choose_sample() {
    sample=$scratch/sample.corpus tokens=''
    if [[ ! $bytes || (-e $corpus && $policy == keep) ]]; then
        sample=$corpus
    elif ((bytes <= SMALL_TEXT_BYTES)); then
        quietly "$HOLOLEX" prepare -o "$sample" "${inputs[@]}" "${prepare_options[@]}"
    else
        # With no text to read, only a fault in the options gives status 2.
        "$HOLOLEX" prepare -o "$sample" "$scratch/absent" "${prepare_options[@]}" 2>"$scratch/log" ||
            [[ $? != 2 ]] || { cat "$scratch/log" >&2; exit 1; }
        # Memory and disk depend on the vocabulary alone, so numerals can stand in for the largest that the options
        # allow. A poor guess at the time costs a requeue at worst.
        seq "$((max_words + 1))" | awk '{ printf "%s%s", $1, NR % 20 ? " " : "\n" }' >"$scratch/numerals"
        quietly "$HOLOLEX" prepare -o "$sample" "$scratch/numerals" --sentences lines --max-words "$((max_words + 1))"
        tokens=$((bytes / 5))
    fi
}

# The number, or the list of numbers, that the forecast has under a name.
field() {
    tr -d ' \n' <"$scratch/forecast" | sed -E "s/.*\"$1\":(\[([^]]*)\]|([^,}]*)).*/\2\3/" | tr , ' '
}

# Checks each run of the sweep. Sets their `folders`, their `levels`, those `pending` in any, their `disk` and
# `core_seconds` in all, and the most `memory`, `checkpoint` bytes and `level_seconds` that any one needs.
forecast() {
    local index seconds level
    folders=() pending=' ' disk=0 core_seconds=0 memory=0 checkpoint=0 level_seconds=0
    for ((index = 0; index < members; index++)); do
        member "$run" "$sweep" "$index"
        "$HOLOLEX" train "$sample" -o "$folder" --dry-run --json --threads "$THREADS" \
            ${level_count:+--levels "$level_count"} "${settings[@]}" "${train_options[@]}" >"$scratch/forecast"
        folders+=("$folder")
        ((index > 0)) || read -ra levels <<<"$(field levels)"
        seconds=$(awk -v hours="$(field core_hours_per_level)" -v real="$tokens" -v sampled="$(field tokens)" \
            'BEGIN { printf "%.0f", 3600 * hours * (real ? real / sampled : 1) }')
        for level in $(field pending); do
            pending+="$level "
            core_seconds=$((core_seconds + (level > 0 ? seconds : 0)))
        done
        disk=$((disk + $(field disk_bytes)))
        memory=$(larger "$memory" "$(field memory_bytes)")
        checkpoint=$(larger "$checkpoint" "$(field checkpoint_bytes)")
        level_seconds=$(larger "$level_seconds" "$seconds")
    done
}

larger() {
    echo $(($1 > $2 ? $1 : $2))
}
