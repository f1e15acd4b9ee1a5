#!/bin/bash
set -euo pipefail

bundled=$PWD/bundled
"$CC" -O2 -fPIC -c "$bundled/libcsv/libcsv.c" -o "$bundled/libcsv.o"
"$AR" rcs "$bundled/libcsv.a" "$bundled/libcsv.o"
for folder in . libcsv random123/include; do
    CPPFLAGS+=" -isystem $bundled/$folder"
done

make -j "$CPU_COUNT" install PREFIX="$PREFIX" CFLAGS="${CFLAGS-} -O3" CPPFLAGS="$CPPFLAGS" \
    LDFLAGS="$LDFLAGS -L$bundled" HDF5_STATIC= EXTRA_LIBS='-lcblas -liconv -ldl -lrt'
