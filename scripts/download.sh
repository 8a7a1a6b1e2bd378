# shellcheck shell=bash disable=SC2154
# Single files from git repositories, for a script that has set `folder`. They pass through `scratch`, inside it.

mkdir -p "$folder"
scratch=$(mktemp -d "$folder/.fetch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT

# Fail, rather than wait for a password or for a transfer that has stalled.
export GIT_TERMINAL_PROMPT=0 GIT_HTTP_LOW_SPEED_LIMIT=100 GIT_HTTP_LOW_SPEED_TIME=60

# download REPOSITORY COMMIT PATH...: prints those files, and fetches no others.
download() {
    local store=$scratch/$2 path
    if [[ ! -d $store ]]; then
        git init --quiet --bare "$store" &&
            git -C "$store" remote add origin "${GIT_SERVER:-https://github.com}/$1" &&
            git -C "$store" fetch --quiet --depth 1 --filter=blob:none origin "$2" || return
    fi
    for path in "${@:3}"; do
        git -C "$store" cat-file blob "$2:$path" || return
    done
}
