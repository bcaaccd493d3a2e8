add_subdirectory(clib)
add_subdirectory(map)
add_subdirectory(runtime)

add_library(wick_linker STATIC
  arm/arm.cpp
  arm/attributes.cpp
  arm/backend.cpp
  arm/unwind_index.cpp
  arm/veneers.cpp
  clib/c_library.cpp
  clib/compiler.cpp
  clib/microsoft_names.cpp
  clib/start.cpp
  clib/thunks.cpp
  dos/description.cpp
  dos/link.cpp
  dos/segments.cpp
  input/frames.cpp
  input/inputs.cpp
  input/libraries.cpp
  input/needed.cpp
  input/object.cpp
  input/raw_file.cpp
  input/search.cpp
  input/shared_library.cpp
  input/usual_sections.cpp
  layout/collect.cpp
  layout/layout.cpp
  layout/usual_plan.cpp
  link.cpp
  machine/machine.cpp
  machine/x86.cpp
  machine/x86_rewrites.cpp
  output/compress.cpp
  output/failures.cpp
  output/image.cpp
  output/image_symbols.cpp
  output/partial.cpp
  output/relocate.cpp
  program.cpp
  script/address_flags.cpp
  script/evaluator.cpp
  script/expression_parser.cpp
  script/lexer.cpp
  script/memory.cpp
  script/outline.cpp
  script/parser.cpp
  script/plan.cpp
  script/raw_formats.cpp
  script/script.cpp
  script/script_planner.cpp
  sites.cpp
  symbols/commons.cpp
  symbols/conventions.cpp
  symbols/entry.cpp
  symbols/exports.cpp
  symbols/loose_names.cpp
  symbols/marks.cpp
  symbols/resolver.cpp
  symbols/symbols.cpp
  symbols/undefined.cpp
  symbols/version_script.cpp
  tables/decide.cpp
  tables/dynamic_symbols.cpp
  tables/loader_tables.cpp
  tables/scan.cpp
  tables/slots.cpp
  tables/string_pool.cpp
  tables/string_queue.cpp
  tables/strings.cpp
  tables/tables.cpp
  workers.cpp)
target_link_libraries(wick_linker PUBLIC wick_common wick_map wick_runtime PRIVATE wick_c_objects wick_line_table -l:libz.a Threads::Threads)

wick_command(wick-ld SOURCES command/arguments.cpp command/flags.cpp command/grammar.cpp command/main.cpp
  command/teardown.cpp LIBRARIES wick_linker STATIC)
set_source_files_properties(command/main.cpp PROPERTIES COMPILE_DEFINITIONS WICK_VERSION="${PROJECT_VERSION}")
