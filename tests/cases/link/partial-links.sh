#!/usr/bin/env bash
# -r joins objects into one that wick-ld and GNU ld both link, and that behaves as its parts do.
# shellcheck source=tests/cases/common.sh
. "$(dirname "$0")/../common.sh"
need gcc g++ ld ar
need_x86_host
driver=$(dirname "$(command -v wick-ld)")/../libexec/wick

cat > shared.h <<'EOF'
extern "C" int printf(const char*, ...);
inline int& counter() { static int count; return count; }
template <class T> struct Guard { T name; ~Guard() { printf("%s %d\n", name, ++counter()); } };
EOF
cat > one.cpp <<'EOF'
#include "shared.h"
static thread_local int own = 3;
static int table[] = {1, 2};
void fail(int);
extern void absent() __attribute__((weak));
int main(int count, char**) {
  try { Guard<const char*> guard{"one"}; fail(table[count]++ + own++); } catch (int n) { return absent ? 0 : n; }
}
EOF
cat > two.cpp <<'EOF'
#include "shared.h"
static thread_local int own = 10;
static int table[] = {0, 0, 0, 0, 0, 20};
static Guard<const char*> last{"last"};
void fail(int n) { Guard<const char*> guard{"two"}; throw table[n]++ + own++; }
EOF
for width in -m64 -m32; do
  g++ $width -g -O1 -fno-inline -fPIC -c one.cpp two.cpp
  g++ $width -B "$driver" -r one.o two.o -o both.o
  [ ! -x both.o ] || fail 'an object is not executable'
  expect_equal "$(readelf -SW both.o | grep -c ' \.text  ')" 1
  readelf -a both.o 2>&1 > tables.txt | expect_text /dev/null
  # A second copy of the inline code still gives way.
  echo '#include "shared.h"' 'int next() { return ++counter(); }' | sed 's/" /"\n/' | g++ $width -fPIC -xc++ -c - -o three.o
  for linker in "$driver" /usr/bin; do
    gcc $width -B "$linker" three.o both.o -l:libstdc++.so.6 -lgcc_s -o program
    expect_status 30 ./program
    printf '%s\n' 'two 1' 'one 2' 'last 3' | expect_text out
  done
  expect_equal "$(addr2line -se program "$(nm program | awk '/ _Z4faili/ { print $1 }')")" two.cpp:5
done

# Common symbols stay common, at their largest.
echo 'int small; char large[8]; int get(void) { return small; }' > first.c
echo 'char large[100]; __thread int own;' > second.c
gcc -fcommon -c first.c second.c
ld -r first.o second.o -o judge.o
wick-ld -r first.o second.o -o commons.o
nm -S commons.o > names.txt
nm -S judge.o | expect_text names.txt

# MASM keeps its entry, its stack and its use of the runtime. Only the members that are needed join.
printf '%s\n' '.model flat, stdcall' '.stack 4096' 'Show PROTO :DWORD' '.code' 'go PROC PRIVATE' 'invoke Show, 42' 'ret' 'go ENDP' 'END go' > main.asm
printf '%s\n' 'INCLUDE Irvine32.inc' '.code' 'SHOW PROC n:DWORD' 'mov eax, n' 'call WriteDec' 'ret' 'SHOW ENDP' 'END' > show.asm
printf '%s\n' 'bits 32' 'global unused' 'unused: ret' > unused.asm
for name in main show unused; do wick-as $name.asm; done
ar rc libparts.a show.o unused.o
wick-ld -r main.o -L. -lparts -o all.o
nm all.o > names.txt
expect_match names.txt 'U WriteDec'
expect_no_match names.txt unused
wick-ld all.o -o joined
wick-ld main.o show.o -o direct
expect_status 42 ./joined
expect_equal "$(cat out)" 42
expect_equal "$(readelf -lW joined | grep STACK)" "$(readelf -lW direct | grep STACK)"

expect_status 1 wick-ld -r main.o unused.o -o all.o
expect_match err "only one of 'main.o' and 'unused.o' is MASM"
expect_status 1 wick-ld -r unused.o unused.o -o twice.o
expect_match err "duplicate symbol 'unused'"
[ ! -e twice.o ] || fail 'a failed link left its output'
expect_status 2 wick-ld -r --gc-sections unused.o
expect_match err 'belong to the final link'
