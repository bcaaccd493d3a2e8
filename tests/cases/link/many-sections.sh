#!/usr/bin/env bash
# An object may have more sections than its header and symbols have bits for, as a large C++ file does.
# shellcheck source=tests/cases/link/objects.bash
. "$(dirname "$0")/objects.bash"
need as ld
need_x86_host

# Each function calls the one before it. Their sections, and after -r the empty ones, pass through the indexes that ELF reserves.
cat > many.s <<'EOF'
.altmacro
.macro function number, previous
  .section .text.f\number, "ax"
  f\number: inc %ebx
  jmp f\previous
.endm
f0: ret
.set count, 0
.rept 33000
  function %(count + 1), %count
  .set count, count + 1
.endr
.macro empty number
  .section .text.e\number, "ax"
.endm
.rept 33000
  empty %count
  .set count, count + 1
.endr
.section .text.unused, "ax"
unused: ret
.section .text.shared, "axG", @progbits, shared, comdat
.weak shared
shared: add $constant, %ebx
  ret
.section .text.start, "ax"
.globl _start, constant
.set constant, 3
.comm counter, 4
_start: xor %ebx, %ebx
  call f33000
  call shared
  add counter, %ebx
  sub $33000 - 39, %ebx
  mov $1, %eax
  int $0x80
EOF
printf '%s\n' '.section .text.shared, "axG", @progbits, shared, comdat' '.globl shared' 'shared: ud2' > again.s
sed '/call shared/s/shared/missing/' many.s > broken.s

for pair in 64:elf_x86_64 32:elf_i386; do
  class=--${pair%:*} machine=${pair#*:}
  as "$class" many.s -o many.o
  as "$class" again.s -o again.o
  readelf -h many.o > header
  expect_match header 'Number of section headers: +0 \(99'
  wick-ld many.o again.o -o image
  expect_status 42 ./image
  wick-ld --gc-sections --print-gc-sections many.o -o image > dropped
  expect_text dropped <<< "removing unused section '.text.unused' in 'many.o'"
  expect_status 42 ./image
  wick-ld -r many.o again.o -o joined.o
  ld -m "$machine" joined.o -o image
  expect_status 42 ./image
  wick-map --symbols many.o > map
  expect_match map ' code .* global +_start$'
  expect_match map ' bss .* global +counter$'
done

# With the top byte of the count set, it is more than any file has.
headers=$(awk '/Start of section headers/ { print $5 }' header)
printf '\377' | dd of=many.o bs=1 seek=$((headers + 23)) conv=notrunc status=none
expect_status 1 wick-ld many.o
expect_match err "'many.o' is damaged: it has an impossible number of sections"

as broken.s -o broken.o
expect_status 1 wick-ld broken.o
expect_match err "undefined symbol 'missing', used in '_start' \(broken.o, .text.start\+0x8\)"
