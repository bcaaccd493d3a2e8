#!/usr/bin/env bash
# The objects and images that each release wrote, kept in tests/released, still link, map and run.
# shellcheck source=tests/cases/common.sh
. "$(dirname "$0")/../common.sh"

expect_output() {
  local input=/dev/null status=0
  [ ! -f "$folder/input.txt" ] || input=$folder/input.txt
  wick-run "$@" < "$input" > out || status=$?
  echo "status $status" >> out
  expect_text out < "$folder/expected.txt"
}

for folder in "$root"/tests/released/*/*; do
  image=$folder/${folder##*/}
  [ -f "$image" ] || image+=.exe
  wick-ld -o relinked "$folder"/*.o
  expect_output "$image"
  expect_output relinked
  expect_output "$folder"/*.o
  for file in "$image" relinked "$folder"/*.o; do
    expect_status 0 wick-map --symbols "$file"
    expect_match out ' code .* global +[@_A-Za-z]'
  done
done

for image in "$root"/tests/released/*/grades/grades; do
  expect_status 0 wick-map --symbols "$image"
  expect_match out ' main\b'
done
expect_status 0 wick-map --symbols "$root/tests/released/0.1.0/exit/exit.o"
expect_match out ' _start\b'
