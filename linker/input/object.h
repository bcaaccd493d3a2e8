#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "common/elf_file.h"
#include "common/elf_object.h"
#include "common/ids.h"
#include "common/module_note.h"
#include "linker/input/name.h"

namespace wick::ld {

enum class ObjectId : uint32_t {};

// As elf::Table, but whole in two registers, for the loops that most of a link is spent in.
class Relocations {
 public:
  Relocations() = default;
  Relocations(const Target& target, ByteView bytes)
      : data_(bytes.data()),
        size_(bytes.size() / elf::record_size<elf::Relocation>(target)),
        has_addends_(target.uses_rela) {}

  uint32_t size() const { return size_; }
  bool has_addends() const { return has_addends_; }
  elf::Relocation operator[](size_t index) const {
    return has_addends_ ? at<kX86_64>(index) : at<kX86_32>(index);
  }
  // For a loop that is compiled once for each class of ELF.
  template <const Target& kLike>
  elf::Relocation at(size_t index) const {
    return elf::load_record<elf::Relocation>(kLike, data_ + index * elf::record_size<elf::Relocation>(kLike));
  }

  const uint8_t* data() const { return data_; }

 private:
  const uint8_t* data_ = nullptr;
  uint32_t size_ = 0;
  bool has_addends_ = false;
};

inline constexpr uint32_t kNoFrame = UINT32_MAX;

struct InputSection {
  enum class Kind : uint8_t {
    plain,
    mergeable,  // strings or constants, of which an image needs one copy
    merged,     // the same, once they have moved to a pool
    frames,     // .eh_frame
    table,      // the linker writes its bytes
  };

  bool is_loaded() const { return (flags & SHF_ALLOC) != 0; }

  std::string_view name;
  ByteView bytes;
  Relocations relocations;
  uint64_t size = 0;  // in the image
  uint32_t type = SHT_NULL;
  uint32_t flags = 0;
  uint32_t alignment = 1;
  uint32_t local_count = 0;        // of the local symbols in it that an image lists
  uint32_t last_frame = kNoFrame;  // of those that describe its code
  Kind kind = Kind::plain;
  uint8_t usual = 0;     // indexes usual_sections()
  bool is_kept = false;  // its bytes, or its room, go into the image
  bool is_root = false;  // --gc-sections keeps it
};

// A record of .eh_frame: an FDE, which says how to unwind one function, or a CIE, which FDEs share.
struct Frame {
  bool is_common() const { return common == kNoFrame; }

  uint32_t section;
  uint32_t offset;
  uint32_t size;
  uint32_t first_relocation;
  uint32_t end_relocation;
  uint32_t common = kNoFrame;  // an FDE's CIE
  uint32_t code_section = 0;
  uint32_t previous = kNoFrame;  // for the same code section
  uint32_t new_offset = 0;
  bool is_kept = false;
};

// A relocatable object whose headers and symbols have been checked, so that later phases may index by them.
// Relocations are checked as they are first read.
struct Object {
  enum class Origin : uint8_t { named, member, bundled, synthetic };

  // Sections of which a link keeps one copy, however many objects bring them (COMDAT).
  struct Group {
    size_t size() const { return members.size() / sizeof(uint32_t); }
    uint32_t operator[](size_t i) const { return load<uint32_t>(members.data() + i * sizeof(uint32_t)); }

    ByteView members;
    uint32_t signature;  // a symbol
    bool is_kept = true;
  };

  const std::string& name() const { return file.name(); }
  bool is_synthetic() const { return origin == Origin::synthetic; }
  // Whether a symbol has a place in the image.
  bool places(const elf::Symbol& symbol) const {
    return symbol.st_shndx >= elf::kFirstSpecial || sections[symbol.st_shndx].is_kept;
  }
  // A symbol's name, or its section's for one that stands for a section.
  std::string_view label_of(const elf::Symbol& symbol) const;
  // The index of a label that is not global; 0 if there is none.
  uint32_t find_local(std::string_view label) const;

  elf::File file;
  std::vector<InputSection> sections;  // by ELF index, and then any that the linker adds
  std::vector<HashedName> names;       // of the symbols from the first global on
  const uint8_t* symbol_records = nullptr;
  std::vector<Group> groups;
  std::vector<Frame> frames;
  std::vector<uint32_t> mergeable_sections;  // unless they have since been pinned
  std::vector<uint32_t> dependent_sections;  // each is needed if the one that its header links to is
  std::vector<std::shared_ptr<Bytes>> inflated_sections;
  std::optional<InputFile> raw_file;  // has the bytes of .data, after -b binary
  ModuleNote note;
  std::vector<std::string> missing_libraries;  // that INCLUDELIB named in vain
  uint64_t stack_reservation = 0;
  uint64_t loaded_size = 0;    // roughly
  uint32_t defined_count = 0;  // of `names`
  uint32_t absolute_local_count = 0;
  bool has_versions = false;      // some name holds an `@`
  bool uses_gnu_symbols = false;  // IFUNC or unique ones, which the ELF header must own up to
  bool has_indirect_locals = false;
  bool asks_for_executable_stack = false;
  bool is_compiled = false;  // from C or the like, and so with no use for the bundled runtime
  Origin origin = Origin::named;
  uint64_t position = 0;       // sorts the objects as the command line and the archives have them
  std::string_view taken_for;  // the name that drew a member from its archive
};

using Objects = IdVector<ObjectId, Object>;

// Whether a local symbol goes into an image's symbol table, if its section is kept.
constexpr bool is_listed(const elf::Symbol& local) { return ELF64_ST_TYPE(local.st_info) != STT_SECTION; }

// Throws Error for a file that is damaged, or needs what wick-ld does not support.
Object read_object(InputFile input, bool keep_debug_sections);

// The linker's own code, tables and symbols take the form of objects, so no later phase has to know of them.
ObjectId add_synthetic_object(Objects& objects, std::string name, const elf::Object& contents);

// In the order that an image has them: the linker's own first, so that a program which runs off its end does
// not run into them, and then as the command line and the archives do.
std::vector<ObjectId> in_image_order(const Objects& objects);

}  // namespace wick::ld
