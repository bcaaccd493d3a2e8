#!/usr/bin/env bash
# wick-ld links its own objects, with the archives in any order, and the result links them to the same bytes.
# shellcheck source=tests/cases/link/driver.bash
. "$(dirname "$0")/driver.bash"
need g++
# Sanitized objects need their own compiler's runtime.
[ -z "${SANITIZING_COMPILER:-}" ] || driver=("$SANITIZING_COMPILER" '-fsanitize=address,undefined')
build=$linker_folder/../..
mapfile -t objects < <(find "$build/linker/CMakeFiles/wick-ld.dir" -name '*.o')
mapfile -t archives < <(find "$build/common" "$build/linker" -name 'libwick_*.a')
inputs=(-no-pie '-Wl,--gc-sections' "${archives[@]}" -lstdc++ -lm -l:libdw.a -l:libelf.a -l:libz.a "${objects[@]}")
link "${inputs[@]}"
mkdir second
mv image second/ld
linker_folder=second link "${inputs[@]}"
cmp image second/ld
