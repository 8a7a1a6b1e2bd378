# shellcheck shell=bash source=/dev/null
# Loads the site's settings and modules, for `submit` and for every job.
#
#   source FOLDER/common.sh SITE

SLURM_FOLDER=$(dirname "${BASH_SOURCE[0]}")
site_files=("$SLURM_FOLDER/site.sh")
[[ $1 -ef $SLURM_FOLDER/site.sh ]] || site_files+=("$1")
for site_file in "${site_files[@]}"; do
    [[ -f $site_file ]] || { echo "$site_file: there is no such site file" >&2 && exit 1; }
    # Windows editors add carriage returns and a byte-order mark, which bash would take for parts of words.
    if LC_ALL=C grep -q $'\r\|^\xef\xbb\xbf' "$site_file"; then
        eval "$(LC_ALL=C sed $'1s/^\xef\xbb\xbf//; s/\r$//' "$site_file")"
    else
        source "$site_file"
    fi
done
load_modules
if ! command -v "$HOLOLEX" >/dev/null; then
    echo "there is no program $HOLOLEX on $HOSTNAME; set HOLOLEX or load_modules in $site_file" >&2
    exit 1
fi
