# shellcheck shell=bash
# Sourced by the cases that link through the compiler driver.
# shellcheck source=tests/cases/link/objects.bash
. "$(dirname "${BASH_SOURCE[0]}")/objects.bash"
need gcc
need_x86_host
linker_folder=$(dirname "$(command -v wick-ld)")/../libexec/wick
driver=(gcc)

# link FLAG...: runs the driver with wick-ld, and has readelf and wick-map look the result over.
link() {
  "${driver[@]}" -B "$linker_folder" -o image "$@" || return
  readelf -aW image 2> complaints > image.txt
  expect_text complaints < /dev/null
  expect_match image.txt 'wick.shares'
  wick-map --symbols image > image.map
}
