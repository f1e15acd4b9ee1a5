#!/bin/bash
# Integrates two simulated batches, of which the second has a cell type of its own. It writes
# into the current folder, and needs the programs on PATH.
set -euo pipefail

simulate | qc | normalize | hvg | pca | snn | leiden | confident |
    bipartite | eigcorrect | align -o joint.cells
snn joint.cells | leiden | umap | markers | compare | metrics --label type -o result.cells

printf '\nThe clusters that were matched between the batches:\n\n'
show matches result.cells | cut -f 1-6 | expand -t 12
printf '\nThe joint clusters, and whether the batches share them:\n\n'
show compare result.cells | cut -f 1-3 | expand -t 12
echo

save result.h5ad result.cells
report --title 'cellpipe demo' --color type -o report.html result.cells
printf '\nOpen %s/report.html in a browser.\n' "$PWD"
