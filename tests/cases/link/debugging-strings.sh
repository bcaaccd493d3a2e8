#!/usr/bin/env bash
# With enough names for threads, the debugging information reads as GNU ld's does, and each name is stored once.
# It reads the same when compressed.
# shellcheck source=tests/cases/link/driver.bash
. "$(dirname "$0")/driver.bash"
need ld.bfd
names_of() { readelf --debug-dump=info "$1" | sed -n 's/.*DW_AT_name *: (indirect[^)]*): //p'; }
enumerators() { seq -f "${1}_of_a_length_that_is_usual_in_cpp_%g," "$2"; }

echo "enum shared { $(enumerators shared 3000) };" > shared.h
for part in a b c d; do
  echo "#include \"shared.h\"
    enum shared $part;
    enum { $(enumerators "$part" 2000) } own_$part;" > "$part.c"
done
echo 'extern int a, b, c, d; void _start(void) { a = b + c + d; }' > main.c

for class in -m64 -m32; do
  gcc "$class" -g -c main.c {a,b,c,d}.c
  rm -f parts.a
  ar rc parts.a c.o d.o
  inputs=("$class" -nostdlib -static main.o a.o b.o parts.a)
  gcc -fuse-ld=bfd "${inputs[@]}" -o judge
  names_of judge > names
  expect_equal "$(grep -c _of_a_length names)" 20000
  link "${inputs[@]}" -Wl,--threads=1
  names_of image | expect_text names
  expect_equal "$(readelf -p .debug_str image | grep -c _of_a_length)" 11000
  mv image alone
  link "${inputs[@]}" -Wl,--threads=4
  cmp image alone

  link "${inputs[@]}" -gz
  expect_match image.txt ' MSC '
  objcopy --decompress-debug-sections image plain
  for section in .debug_{info,str,line}; do
    expect_equal "$(section_hex plain "$section" | cksum)" "$(section_hex alone "$section" | cksum)"
  done
  expect_status 139 wick-run image
  expect_match err 'main.c:1'
  wick-ld -r --compress-debug-sections=zlib main.o {a,b,c}.o -o joined.o
  readelf -SW joined.o > sections
  expect_match sections ' MSC '
  gcc -fuse-ld=bfd "$class" -nostdlib -static joined.o d.o -o judge
  names_of judge | expect_text names
  expect_status 1 wick-ld joined.o
  expect_match err "^main.c:1: error: undefined symbol 'd'"
done
