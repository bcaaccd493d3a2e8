add_library(wick_common STATIC
  archive.cpp
  c_functions.cpp
  command_line.cpp
  diagnostics.cpp
  dos_file.cpp
  elf_file.cpp
  elf_object.cpp
  elf_records.cpp
  field.cpp
  fmt_library.cpp
  image_regions.cpp
  input_file.cpp
  json_writer.cpp
  log.cpp
  lookalike.cpp
  make_rule.cpp
  module_note.cpp
  output_file.cpp
  region.cpp
  relocation.cpp
  response_file.cpp
  size.cpp
  spelling.cpp
  unicode.cpp
  utf8.cpp)
target_link_libraries(wick_common PUBLIC Boost::headers)
target_compile_definitions(wick_common PUBLIC XXH_INLINE_ALL)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS WICK_VERSION="${PROJECT_VERSION}")
set_source_files_properties(log.cpp PROPERTIES COMPILE_DEFINITIONS SPDLOG_FMT_EXTERNAL)

# Apart from wick_common, so that only the commands that read debugging sections link libdw and zlib.
add_library(wick_line_table STATIC elf_inflate.cpp line_table.cpp)
target_link_libraries(wick_line_table PUBLIC wick_common PRIVATE -l:libdw.a -l:libelf.a -l:libz.a)

add_subdirectory(page)
