#!/bin/bash
# Tells Snakemake how a Slurm job stands, so that it notices one killed for time or memory.
set -eu

job=${1%%;*}
# squeue forgets a job some minutes after its end; sacct needs the accounting database.
state=$(squeue --noheader --states all --jobs "$job" --format %T 2>/dev/null) ||
    state=$(sacct --noheader --allocations --parsable2 --jobs "$job" --format state)
case $state in
COMPLETED) echo success ;;
BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | TIMEOUT) echo failed ;;
*) echo running ;;
esac
