#!/usr/bin/env bash
# -b binary links any file as data, under the names that GNU ld gives it.
# shellcheck source=tests/cases/link/driver.bash
. "$(dirname "$0")/driver.bash"
need ld.bfd
mkdir art
printf 'a\0b\n' > 'art/my font-8.é'
: > empty
object start 'global _start' '_start: ret'
files=('art/my font-8.é' empty start.o)

for machine in elf_x86_64 elf_i386; do
  ld.bfd -m "$machine" -r -b binary "${files[@]}" -o judge.o
  wick-ld -m "$machine" -r -b binary "${files[@]}" -o raw.o
  nm raw.o > symbols
  nm judge.o | expect_text symbols
  expect_equal "$(section_hex raw.o .data)" "$(section_hex judge.o .data)"
done

echo hello > hello.txt
cat > main.c <<'EOF'
#include <stdio.h>
extern char _binary_hello_txt_start[], _binary_hello_txt_end[];
int main(void) { fwrite(_binary_hello_txt_start, 1, _binary_hello_txt_end - _binary_hello_txt_start, stdout); }
EOF
wick-ld -r --format=binary hello.txt -o hello.o
link main.c hello.o
./image | expect_text hello.txt
link -m32 -Wl,-b,binary,hello.txt,-b,default main.c
./image | expect_text hello.txt

expect_status 1 link main.c -Wl,-b,binary,hello.txt
expect_match err "'-lgcc' comes after -b binary; put '-b default' after the last file of data"
expect_status 2 wick-ld -b srec start.o
expect_match err "'-b srec' is not supported"
