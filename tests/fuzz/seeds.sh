#!/bin/sh
# Write a small valid input of each kind under the folder $1, as the start of each corpus.
set -eu
mkdir -p "$1"
cd "$1"
mkdir -p counts market regions stream tables sample

banner='%%MatrixMarket matrix coordinate'
printf '%s integer general\n%%\n3 2 4\n1 1 5\n3 1 1\n2 2 7\n3 2 300\n' "$banner" >sample/matrix.mtx
printf 'AAAACCCC-1\nGGGGTTTT-1\n' >sample/barcodes.tsv
printf 'g%s\tX\t%s\tchr1\t5\t9\n' 1 'Gene Expression' 2 'Gene Expression' 3 'Antibody Capture' \
    >sample/features.tsv
printf ',AAAACCCC-1,GGGGTTTT-1,c,d,e,f\n"ACTB",0,0,0,0,0,2\nCD4,1.5e1,0,3,0,0,0\n' >dense.csv
printf 'Title\n\nbarcode;type;x;ok\nAAAACCCC-1;"B; ""b""";1,5;true\nGGGGTTTT-1;T;NA;false\n' >cells.csv

# The first byte of these chooses what the target does with the rest.
{ printf '\000' && cat sample/matrix.mtx && printf '\f' && cat sample/barcodes.tsv &&
    printf '\f' && cat sample/features.tsv; } >market/tenx
printf '\001%s real symmetric\n2 2 2\n1 1 1e+00\n2\t1\t0.5\n\f\tx\n0\ta\n1\tb\n\fc\t1\t2\nc\t3\t4\n' \
    "$banner" >market/renamed
printf '\003%s pattern general\r\n1 3 2\r\n1 1\r\n1 3\r\n\fa\r\n\fg\ng-U\ng-A\n' "$banner" >market/usa
{ printf '\000' && cat dense.csv; } >counts/dense
{ printf '\002' && tr , ' ' <dense.csv | gzip -n; } >counts/gzip
{ printf '\003AAAACCCC;GGGGTTTT\nCD3;1,5;2\n\f' && cat dense.csv; } >counts/protein
{ printf '\000' && tar -b 1 -c sample; } >counts/tar
printf '\000gene\tcell\tcount\ng\tb\t1\nh\ta\t2\ng\tb\t3\n' >counts/long

{ printf '\000' && cat cells.csv; } >tables/cells
printf '\001id\tscore\ng1\t01\ng2\t2\n' >tables/features
printf '\002a b\nAAAACCCC-1 1 2\nGGGGTTTT-1 3 4\n' >tables/embedding
printf '\003sample,path,donor\na,.,1\nb,..,2\n' >tables/sheet

printf '\000track x\nchr1\t10\t90\tACTB\t0\t-\n2\t5\t8\tCD4\t.\t+\n' >regions/genes
printf '\001chr1\t10\t90\nchr2\t5\t8\n\f# x\nchr1\t20\t40\tAC-1\t2\nchr2\t1\t7\tGT-1\t1\n' >regions/fragments
printf '\002chr1\t2\t9\n2\t0\t4\n\f>1 first\nACGTAC\r\nNNacgt\n>chr2\nACGT\n' >regions/genome

load --quiet sample | save --quiet saved/
{ printf '\000' && cat saved/matrix.mtx.gz && printf '\fa\nb\n\fg\nh\ni\n'; } >market/bgzip

load --quiet sample >stream/loaded
load --quiet a=sample b=dense.csv | annotate --quiet cells.csv 2>/dev/null >stream/annotated
load --quiet dense.csv | normalize --quiet | hvg --quiet | pca --quiet 2>/dev/null |
    snn --quiet 2>/dev/null >stream/analysed
load --quiet a=sample b=sample | normalize --quiet | pool --quiet >stream/pooled
