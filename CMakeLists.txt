cmake_minimum_required(VERSION 3.25)
project(wick VERSION 0.3.0 LANGUAGES C CXX)

option(WICK_TESTS "Build the tests" OFF)
option(WICK_WERROR "Treat compiler warnings as errors" OFF)
option(WICK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(WICK_UNITY "Compile each folder as one file: a quicker first build, and slower rebuilds" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections -fno-pie)
add_link_options(-no-pie -Wl,--gc-sections,--as-needed)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # As on x86, so that every host writes the same bytes.
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()
if(WICK_WERROR)
  add_compile_options(-Werror)
endif()
if(WICK_SANITIZE)
  add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Threads REQUIRED)
find_package(Boost 1.81 REQUIRED)

# wick_command(NAME SOURCES ... LIBRARIES ... [STATIC]) builds one of the four commands.
# On a small input, loading shared libraries is most of the run, so each command loads as few as it can.
function(wick_command name)
  cmake_parse_arguments(ARG "STATIC" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  if(NOT WICK_SANITIZE)
    target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc $<$<BOOL:${ARG_STATIC}>:-static>)
  endif()
endfunction()

include(common/embed.cmake)

add_subdirectory(common)
add_subdirectory(assembler)
add_subdirectory(linker)
add_subdirectory(loader)
add_subdirectory(install)

if(WICK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(WICK_UNITY)
  include(cmake/unity.cmake)
endif()
