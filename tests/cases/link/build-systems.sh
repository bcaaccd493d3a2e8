#!/usr/bin/env bash
# CMake and Meson take wick-ld for GNU ld, and build and install a shared library and a program with it.
# shellcheck source=tests/cases/link/driver.bash
. "$(dirname "$0")/driver.bash"
need cmake meson ninja
echo 'int answer(void) { return 42; }' > answer.c
echo 'int answer(void); int main(void) { return answer(); }' > main.c
cat > CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(demo C)
add_library(answer SHARED answer.c)
add_executable(demo main.c)
target_link_libraries(demo answer)
set_target_properties(demo PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS demo answer)
END
cat > meson.build <<'END'
project('demo', 'c')
executable('demo', 'main.c', link_with: shared_library('answer', 'answer.c', version: '1.0.0'))
END
export CC="gcc -B $linker_folder"
cmake -G Ninja -B by-cmake --install-prefix "$PWD/installed" > log
ninja -C by-cmake install > log
meson setup by-meson > log
ninja -C by-meson > log
for image in by-cmake/demo installed/bin/demo by-meson/demo; do
  expect_status 42 $image
  readelf -S $image > sections
  expect_match sections wick.shares
done

# What xv6's Makefile looks for.
expect_equal "$(wick-ld -V | grep elf_i386 | xargs)" elf_i386

# What libtool's configure script looks for.
wick-ld -v > out
expect_match out GNU
expect_no_match out ' [01]\.'
wick-ld --help > out
expect_match out ': supported targets:.* elf'
