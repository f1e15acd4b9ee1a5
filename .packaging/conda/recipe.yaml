# rattler-build build --recipe .packaging/conda
package:
  name: cellpipe
  version: 0.2.0

source:
  - path: ../..
  # Four small libraries that conda-forge lacks. All but the first are used as headers alone.
  - git: https://github.com/rgamble/libcsv
    rev: b1d5212831842ee5869d99bc208a21837e4037d5
    target_directory: bundled/libcsv
  - git: https://github.com/DEShawResearch/random123
    rev: 726a093cd9a73f3ec3c8d7a70ff10ed8efec8d13  # v1.14.0
    target_directory: bundled/random123
  - git: https://github.com/attractivechaos/klib
    rev: 5c1451caa1ee476624d00eed71810532c89b82d1
    target_directory: bundled/htslib  # the folder under which Debian has kseq.h
  - git: https://github.com/nothings/stb
    rev: 31c1ad37456438565541f4919958214b6e762fb4
    target_directory: bundled/stb

build:
  number: 0
  skip: not linux

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - libgomp
    - make
    - pkg-config
  host:
    - cairo
    - expat
    - glib
    - harfbuzz
    - hdf5
    - isa-l
    - libarchive
    - libblas * *netlib  # it has the headers; OpenBLAS takes its place at run time
    - libcblas * *netlib
    - libdeflate
    - libgomp
    - libiconv
    - liblapack * *netlib
    - liblapacke * *netlib
    - liblzf
    - liblzma-devel
    - pango
    - glib
    - xorg-xorgproto
    - xxhash
    - zlib
  run:
    - bash
    - fonts-conda-forge
    - procps-ng
    - util-linux

tests:
  - script:
      - cellpipe simulate | cellpipe save counts.h5ad
      - scmc --batch batch counts.h5ad -o result.h5ad --report report.html

about:
  license: MIT AND LGPL-2.1-or-later AND BSD-3-Clause
  license_file:
    - LICENSE
    - bundled/libcsv/COPYING
    - bundled/random123/LICENSE
  summary: Single-cell analysis as small Unix filters
