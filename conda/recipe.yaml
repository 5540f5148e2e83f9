# The command line, without GTK. docs/install.md says how to build and install it.
package:
  name: lull-cli
  version: "0.2.0"

source:
  path: ..

build:
  script:
    # The fts.h of glibc 2.17 refuses _FILE_OFFSET_BITS, which changes nothing on a 64-bit system.
    - export CFLAGS="$CFLAGS -U_FILE_OFFSET_BITS"
    - meson setup $MESON_ARGS -Dgui=false -Dtests=false build
    - ninja -C build -j "$CPU_COUNT" install

requirements:
  build:
    # conda-forge's GCC also brings libiberty.
    - ${{ compiler('c') }}
    - ${{ stdlib('c') }}
    - gettext-tools
    - meson
    - ninja
    - pkg-config
  host:
    - glib
    - json-glib
    - libarchive
    - libsqlite
    - lz4-c
    - pango
    - pcre2
    - xxhash
    - zlib
    # The libraries above use these, so the linker or pkg-config asks for them.
    - cairo
    - expat
    - liblzma-devel
    - xorg-xorgproto
  run:
    # A cluster node often has no fonts, and pictures need one.
    - fonts-conda-ecosystem

tests:
  - script:
      - tests/install/main-job "$PREFIX/bin/lull" "$PREFIX/share/lull/example.sqlite.zst"
    files:
      source:
        - tests/install/main-job

about:
  summary: Stall analyzer for GPU programs (command line)
  description: |
    Lull opens captures from Nsight Systems, nvprof, PyTorch, JAX and ROCm, names the cause of each stall and predicts what a fix
    would gain. This package needs neither GTK nor a display.
  license: MIT
  license_file: LICENSE
