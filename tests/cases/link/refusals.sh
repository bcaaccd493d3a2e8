#!/usr/bin/env bash
# What wick-ld cannot link, it refuses by name.
# shellcheck source=tests/cases/link/objects.bash
. "$(dirname "$0")/objects.bash"
need gcc
need_x86_host
refused() {
  local status=$1 message=$2
  shift 2
  expect_status "$status" wick-ld main.o "$@"
  expect_match err "$message"
  [ ! -e a.out ] || fail 'an image was written'
}
compile() { gcc -c -x c - -o "$1" "${@:3}" <<< "$2"; }
object main 'global _start' '_start: ret'
nasm_flags='-f elf32' object narrow 'ret'
compile lto.o 'int f(void) { return 1; }' -flto
gcc -shared -nostdlib main.o -o lib.so
object old 'section .ctors write' 'here: dq here'
echo 'INPUT(libloop.so)' > libloop.so
head -c 100 main.o > cut.o
wick-ld main.o -o image

refused 1 "narrow.o: error: this object is for x86-32, but 'main.o' is for x86-64" narrow.o
refused 1 "main.o: error: .*'-m elf_i386' asks for x86-32" -melf_i386
refused 1 "'lib.so' is a shared library, and -static" -static lib.so
refused 1 "'image' is a linked image" image
refused 1 "'main.asm' is not an ELF object" main.asm
refused 1 "'cut.o' is damaged" cut.o
refused 1 "cannot read 'absent.o'" absent.o
refused 1 "'lto.o' .*-flto" lto.o
refused 1 "'old.o' has the section '.ctors'" old.o
refused 1 "libloop.so' names itself" -L. -lloop
for flag in -orphan-handling=error -emit-relocs --icf=all -unique --build-id=uuid --compress-debug-sections=zstd --default-symver; do
  refused 2 "'$flag' is not supported" "$flag"
done
refused 2 "'-z ibt' is not supported" -z ibt
refused 2 "'-m aarch64elf' is not supported" -m aarch64elf
refused 2 'would overwrite the input' -o ./main.o
refused 2 'would overwrite the input' -Map main.o
refused 2 'both be written' -Map ./a.out
