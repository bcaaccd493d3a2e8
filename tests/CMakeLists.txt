find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(zydis 4.0 REQUIRED)

# unit/STAGE/*.cpp make one test program, linked with the library wick_STAGE.
file(GLOB stages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit CONFIGURE_DEPENDS unit/*)
foreach(stage ${stages})
  file(GLOB sources CONFIGURE_DEPENDS unit/${stage}/*.cpp)
  add_executable(unit_${stage} ${sources})
  target_link_libraries(unit_${stage} PRIVATE wick_${stage} GTest::gtest_main rapidcheck)
  target_compile_options(unit_${stage} PRIVATE -O0)
  add_test(NAME unit/${stage} COMMAND unit_${stage})
  set_tests_properties(unit/${stage} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1" TIMEOUT 120)
endforeach()

add_subdirectory(fuzz)

function(add_case name case folders)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/cases/${case})
  list(TRANSFORM folders PREPEND PATH=path_list_prepend:${PROJECT_BINARY_DIR}/)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT_MODIFICATION "${folders}" SKIP_RETURN_CODE 77 TIMEOUT 120)
endfunction()

# The cases that run x86 programs do so once more, on the portable engine.
set(no_portable_cases "^(arm[^/]*|dos|fuzz|install|project)/|^engines/[^c]|^engines/checks|^replay/page|^as/(limits|outputs)")
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/portable/wick-run
     CONTENT "#!/bin/sh\nexec '$<TARGET_FILE:wick-run>' --engine portable \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE WORLD_READ WORLD_EXECUTE)

# Each cases/TOPIC/NAME.sh is one end-to-end test.
file(GLOB cases RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/cases CONFIGURE_DEPENDS cases/*/*.sh)
foreach(case ${cases})
  string(REGEX REPLACE "\\.sh$" "" name ${case})
  add_case(${name} ${case} bin)
  file(STRINGS cases/${case} runs REGEX "wick-run|run/helpers.bash" LIMIT_COUNT 1)
  if(runs AND NOT name MATCHES "${no_portable_cases}")
    add_case(portable/${name} ${case} "bin;portable")
  endif()
endforeach()

if(WICK_SANITIZE)
  # The first needs ulimit -v, and the rest look at the package.
  set(unfit "^(as/limits-refuse-quickly|install/)")
  # These do millions of steps or start hundreds of runs, which CI has no time to do again under the sanitizers.
  string(JOIN "|" long ^portable/ "^replay/(checkpoints|long-runs|page)" "^engines/(addresses|control|programs|random)"
         "^run/(call-chain|faults-have)" ^system/sandbox-protects ^unit/x86 ^x86/same-bytes /limits- ^link/links-itself)
  set_property(TEST link/links-itself APPEND PROPERTY ENVIRONMENT SANITIZING_COMPILER=${CMAKE_CXX_COMPILER})
  get_directory_property(names TESTS)
  foreach(name ${names})
    set_tests_properties(${name} PROPERTIES TIMEOUT 600)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT SLOWNESS=5 LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.txt)
    if(name MATCHES "${unfit}")
      set_tests_properties(${name} PROPERTIES DISABLED ON)
    elseif(name MATCHES "${long}")
      set_tests_properties(${name} PROPERTIES LABELS long)
    endif()
  endforeach()
endif()

add_executable(random-program engines/random_program.cpp)
target_link_libraries(random-program PRIVATE wick_loader Zydis::Zydis)
set_target_properties(random-program PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
