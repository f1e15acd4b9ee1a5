#!/bin/bash
# Prepares the samples of a sheet side by side with GNU parallel, then integrates them.
#
#     integrate.sh samples.csv joint.cells [OPTION OF PARALLEL...]
set -euo pipefail
export sheet=${1:?name a sample sheet}
output=${2:?name the output}
PATH=$(cellpipe --path):$PATH

prepare() {
    scmc --prepare --threads 1 --sheet "$sheet" --sample "$1" # the jobs fill the cores
}
export -f prepare

# The gathering stage sees only whole streams, so it cannot tell that a job never ran. The
# pipeline therefore starts once every job has succeeded.
prepared=$(mktemp)
trap 'rm -f "$prepared"' EXIT
sheet --names "$sheet" |
    PARALLEL_SHELL=bash parallel --keep-order --halt now,fail=1 "${@:3}" prepare >"$prepared"
scmc --merge "$prepared" -o "$output"
