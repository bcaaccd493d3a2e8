#include "linker/link.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>

#include "common/elf_object.h"
#include "common/error.h"
#include "common/image_regions.h"
#include "common/module_note.h"
#include "linker/map/report.h"
#include "linker/shares.h"

namespace wick::ld {
namespace {

// An object whose .text has a `ret` for each label, then a 32-bit field for each use.
struct Module {
  std::vector<std::string> globals;
  std::vector<std::string> uses;
  ModuleNote note;
  std::vector<std::string> locals;
  const Target* target = &kX86_64;

  elf::Object describe() const {
    elf::Object object = {target};
    elf::Object::Section text = {.name = ".text", .flags = SHF_ALLOC | SHF_EXECINSTR};
    const auto add_symbol = [&](const std::string& name, uint8_t binding, uint16_t section) {
      object.symbols.push_back({object.symbol_names.add(name), static_cast<uint8_t>(binding << 4), 0, section,
                                section != 0 ? text.bytes.size() : 0});
      text.bytes.insert(text.bytes.end(), section != 0 ? 1 : 4, section != 0 ? 0xc3 : 0);
    };
    for (const std::string& name : locals) add_symbol(name, STB_LOCAL, 1);
    for (const std::string& name : globals) add_symbol(name, STB_GLOBAL, 1);
    for (const std::string& name : uses) {
      const uint32_t type = target->is_64_bit() ? R_X86_64_32 : R_386_32;
      text.relocations.push_back({text.bytes.size(), type, static_cast<uint32_t>(object.symbols.size())});
      add_symbol(name, STB_GLOBAL, 0);
    }
    object.sections = {text, {.name = ".note.wick", .type = SHT_NOTE, .bytes = write_module_note(note)}};
    return object;
  }
};

// The objects are named 0.o, 1.o and so on.
class Link {
 public:
  explicit Link(const std::vector<Bytes>& objects, const Options& options = {}) {
    std::vector<InputFile> inputs;
    inputs.reserve(objects.size());
    for (const Bytes& bytes : objects)
      inputs.push_back(InputFile::from_memory(fmt::format("{}.o", inputs.size()), bytes));
    Diagnostics diagnostics;
    if (auto bytes = link_image(std::move(inputs), options, diagnostics))
      image_ = std::make_unique<elf::File>(InputFile::from_memory("image", std::move(*bytes)));
    messages_ = diagnostics.render("wick-ld");
  }

  static Link of(const std::vector<Module>& modules, const Options& options = {}) {
    std::vector<Bytes> objects(modules.size());
    std::ranges::transform(modules, objects.begin(),
                           [](const Module& module) { return elf::write_object(module.describe()); });
    return Link(objects, options);
  }

  bool succeeded() const { return image_ != nullptr; }
  bool says(std::string_view text) const { return messages_.find(text) != std::string::npos; }

  const elf::File& image() const {
    if (!succeeded()) throw Error("{}", messages_);
    return *image_;
  }

  uint64_t address_of(std::string_view name) const {
    for (size_t i = 0; i < image().symbols().size(); ++i) {
      if (image().symbol_name(image().symbols()[i]) == name) return image().symbols()[i].st_value;
    }
    throw Error("no symbol '{}'", name);
  }

  uint32_t last_field() const { return load<uint32_t>(code().last(4).data()); }

  // What the start stub, which must be the entry, calls.
  uint64_t callee() const {
    EXPECT_EQ(image().header().e_entry, address_of(kStartStubName));
    const size_t operand = std::ranges::find(code(), 0xe8) - code().begin() + 1;
    return address_of(kStartStubName) + operand + 4 + load<int32_t>(&code()[operand]);
  }

 private:
  ByteView code() const { return image().contents(*image().find_section(".text")); }

  std::unique_ptr<elf::File> image_;
  std::string messages_;
};

ModuleNote masm(std::string entry = "") { return {.entry = std::move(entry), .case_blind = true}; }

TEST(LetterCase, IsIgnoredWhenEitherSideIsBlind) {
  const Link blind_user = Link::of({{{"_start", "Print"}}, {{}, {"PRINT"}, masm()}});
  EXPECT_EQ(blind_user.last_field(), blind_user.address_of("Print"));
  const Link blind_owner = Link::of({{{"_start", "Print"}, {}, masm()}, {{}, {"print"}}});
  EXPECT_EQ(blind_owner.last_field(), blind_owner.address_of("Print"));
}

TEST(LetterCase, MattersBetweenOtherModules) {
  EXPECT_TRUE(
      Link::of({{{"_start", "Print"}}, {{}, {"print"}}, {{}, {}, masm()}}).says("did you mean 'Print'"));
}

TEST(LetterCase, AnExactMatchWins) {
  const Link link = Link::of({{{"_start", "PRINT", "print", "Print"}}, {{}, {"print"}, masm()}});
  EXPECT_EQ(link.last_field(), link.address_of("print"));
}

TEST(LetterCase, TwoInexactMatchesAreAnError) {
  const Link link = Link::of({{{"_start", "PRINT", "Print"}}, {{}, {"print"}, masm()}});
  EXPECT_FALSE(link.succeeded());
  EXPECT_TRUE(link.says("could mean 'PRINT'") && link.says("could mean 'Print'"));
}

Module masm32(std::vector<std::string> globals, std::vector<std::string> uses,
              std::vector<Convention> conventions = {}) {
  return {std::move(globals),
          std::move(uses),
          {.is_masm = true, .conventions = std::move(conventions)},
          {},
          &kX86_32};
}

TEST(Decoration, IsTakenOffTheNamesOfMasmModules) {
  for (const char* name : {"_sum", "_sum@8", "__sum", "sum@8"}) {
    const Link link = Link::of({{{"_start", "sum"}, {}, {}, {}, &kX86_32}, masm32({}, {name})});
    EXPECT_EQ(link.last_field(), link.address_of("sum")) << name;
  }
  const Link defined = Link::of({masm32({"_start", "_sum@8"}, {}), {{}, {"sum"}, {}, {}, &kX86_32}});
  EXPECT_EQ(defined.last_field(), defined.address_of("_sum@8"));
  const Link nearest = Link::of({masm32({"_start", "sum", "_sum"}, {}), masm32({}, {"__sum"})});
  EXPECT_EQ(nearest.last_field(), nearest.address_of("_sum"));
}

TEST(Decoration, IsOnlyPointedOutInOtherModules) {
  EXPECT_TRUE(Link::of({{{"_start", "sum"}}, {{}, {"_sum"}}})
                  .says("did you mean 'sum', defined in 0.o? Here ELF adds no underscore"));
  EXPECT_TRUE(Link::of({{{"_start", "sum"}}, {{}, {"_sum@8"}}}).says("have no '@N'"));
}

TEST(Decoration, NeverBindsAWrapperToItself) {
  EXPECT_TRUE(Link::of({masm32({"_start", "_sum"}, {"sum"})}).says("undefined symbol 'sum'"));
}

TEST(Decoration, AnImportIsAPointer) {
  const Link link = Link::of({masm32({"_start", "sum"}, {}), masm32({}, {"__imp__sum@8"})});
  EXPECT_EQ(link.last_field(), link.address_of("__imp__sum@8"));
  EXPECT_EQ(load<uint32_t>(link.image().contents(*link.image().find_section(".data")).data()),
            link.address_of("sum"));
}

TEST(Conventions, MustAgreeAsFarAsBothSidesGiveThem) {
  const auto call = [](const std::string& name, Language language, std::optional<uint32_t> bytes) {
    return Link::of({masm32({"_start", "sum"}, {}, {{"sum", Language::stdcall, 8}}),
                     masm32({}, {name}, {{name, language, bytes}})});
  };
  EXPECT_TRUE(call("sum", Language::stdcall, 8).succeeded());
  EXPECT_TRUE(call("sum", Language::stdcall, {}).succeeded());
  EXPECT_TRUE(call("sum", Language::none, 4).succeeded());
  EXPECT_TRUE(call("_sum@8", Language::syscall, {}).succeeded());
  EXPECT_TRUE(call("sum", Language::stdcall, 4).says("with 4 bytes of arguments"));
  EXPECT_TRUE(call("__imp__sum@12", Language::none, {}).says("with 12 bytes of arguments"));
  EXPECT_TRUE(call("sum", Language::c, 8).says("declared as C"));
}

TEST(Entry, MayHaveMicrosoftsNamesInAMasmModule) {
  for (const char* name : {"_main", "mainCRTStartup", "_mainCRTStartup@0"}) {
    const Link link = Link::of({masm32({"other", name}, {})});
    EXPECT_EQ(link.callee(), link.address_of(name));
    EXPECT_FALSE(Link::of({{{name}}}).succeeded());
  }
}

TEST(Entry, AnEndLabelIsCalledEvenIfLocalOrElsewhere) {
  for (const Target* target : {&kX86_32, &kX86_64}) {
    const Link local = Link::of({{{"_start"}, {}, masm("BEGIN"), {"begin"}, target}});
    EXPECT_EQ(local.callee(), local.address_of("begin"));
  }
  const Link elsewhere = Link::of({{{"_start"}, {}, masm("BEGIN")}, {{"begin"}}});
  EXPECT_EQ(elsewhere.callee(), elsewhere.address_of("begin"));
}

TEST(Entry, TheFlagOverridesAnEndLabelOrNamesIt) {
  const Module module = {{"begin", "other"}, {}, masm("begin")};
  const Link other = Link::of({module}, {.entry = "other"});
  EXPECT_EQ(other.image().header().e_entry, other.address_of("other"));
  const Link same = Link::of({module}, {.entry = "begin"});
  EXPECT_EQ(same.callee(), same.address_of("begin"));
}

TEST(Entry, EndLabelsMustAgreeAndExist) {
  EXPECT_TRUE(Link::of({{{"a"}, {}, masm("a")}, {{"b"}, {}, masm("b")}}).says("second entry point, 'b'"));
  EXPECT_TRUE(Link::of({{{"_start"}, {}, masm("gone")}}).says("'gone', named by END, is not defined"));
}

TEST(Entry, MainMatchesInAnyCaseInABlindModule) {
  const Link link = Link::of({{{"other", "MAIN"}, {}, masm()}});
  EXPECT_EQ(link.callee(), link.address_of("MAIN"));
}

TEST(Targets, TheObjectWhoseClassWasGuessedTakesTheBlame) {
  const Link link = Link::of({{{"_start"}, {}, {.class_is_guessed = true}}, {.target = &kX86_32}});
  EXPECT_TRUE(link.says("0.o: error: this object is for x86-64") && link.says("assemble it with '-f elf32'"));
}

TEST(Relocations, HoldExactlyTheirRange) {
  struct Row {
    uint32_t type;
    int64_t lowest;
    int64_t highest;
  };
  for (const Row& row : {Row{R_X86_64_32, 0, UINT32_MAX}, Row{R_X86_64_32S, INT32_MIN, INT32_MAX},
                         Row{R_X86_64_16, -32768, 65535}, Row{R_X86_64_8, -128, 255}}) {
    for (const int64_t value : {row.lowest - 1, row.lowest, row.highest, row.highest + 1}) {
      elf::Object object = Module{{"_start"}, {"limit"}}.describe();
      object.sections[0].relocations[0].type = row.type;
      object.symbols.back().st_shndx = elf::kAbsolute;
      object.symbols.back().st_value = value;
      EXPECT_EQ(Link({elf::write_object(object)}).succeeded(), value >= row.lowest && value <= row.highest)
          << value;
    }
  }
}

RC_GTEST_PROP(Layout, KeepsAlignmentsAndRightsApart, ()) {
  constexpr const char* kNames[] = {".text", ".const", ".data", ".data?", ".stack", ".one", ".two", ".three"};
  elf::Object object = Module{{"_start"}, {}, {}, {}, *rc::gen::element(&kX86_32, &kX86_64)}.describe();
  for (int count = *rc::gen::inRange(0, 12); count > 0; --count) {
    const auto pick = [](uint64_t limit) {
      return *rc::gen::resize(100, rc::gen::inRange<uint64_t>(0, limit));
    };
    elf::Object::Section section = {kNames[pick(std::size(kNames))], SHT_NOBITS, pick(8) | SHF_ALLOC,
                                    uint64_t{1} << pick(15)};
    section.reserved_size = 1 + pick(6000);
    if (pick(2) == 0) section.type = SHT_PROGBITS, section.bytes.assign(section.reserved_size, count);
    object.sections.push_back(section);
    object.symbols.push_back({object.symbol_names.add(fmt::format("s{}", object.sections.size() - 1)),
                              STB_GLOBAL << 4, 0, static_cast<uint16_t>(object.sections.size())});
  }
  const Link link({elf::write_object(object)});

  std::vector<elf::ProgramHeader> loads = link.image().segments();
  std::erase_if(loads, [](const elf::ProgramHeader& segment) { return segment.p_type != PT_LOAD; });
  for (size_t i = 1; i < loads.size(); ++i) {
    RC_ASSERT(align_down(loads[i].p_vaddr, 4096) >= loads[i - 1].p_vaddr + loads[i - 1].p_memsz);
    RC_ASSERT((loads[i].p_vaddr - loads[i].p_offset) % 4096 == 0U);
  }
  for (size_t i = 2; i < object.sections.size(); ++i) {
    const elf::Object::Section& section = object.sections[i];
    const uint64_t address = link.address_of(fmt::format("s{}", i));
    const auto home = std::ranges::find_if(loads, [&](const elf::ProgramHeader& segment) {
      return fits_within(address - segment.p_vaddr, section.reserved_size, segment.p_memsz);
    });
    RC_ASSERT(address % section.alignment == 0U && home != loads.end());
    RC_ASSERT((rights_of_section(section.flags) & ~home->p_flags) == 0U);
    const ByteView stored = link.image().slice(home->p_offset, home->p_filesz);
    Bytes memory(stored.begin(), stored.end());
    memory.resize(home->p_memsz);
    RC_ASSERT(std::count(&memory[address - home->p_vaddr],
                         &memory[address - home->p_vaddr] + section.reserved_size,
                         section.bytes.empty() ? 0 : section.bytes[0]) ==
              static_cast<int64_t>(section.reserved_size));
  }
}

// Calls `check` with each byte of the file changed in a few ways.
void for_each_damage(ByteView file, const std::function<void(const Bytes&)>& check) {
  Bytes bytes(file.begin(), file.end());
  for (size_t i = 0; i < bytes.size(); ++i) {
    for (const uint8_t change : {0x01, 0x02, 0xff}) {
      bytes[i] ^= change;
      check(bytes);
      bytes[i] ^= change;
    }
  }
}

TEST(Damage, AnObjectLinksOrGetsAMessage) {
  for (const Target* target : kTargets) {
    const Module module = {{"main", "data"}, {"data", "_end"}, masm("main"), {"label"}, target};
    for_each_damage(elf::write_object(module.describe()), [](const Bytes& bytes) {
      const Link link({bytes});
      EXPECT_NE(link.succeeded(), link.says("error: "));
    });
  }
}

TEST(Damage, AnImageIsMappedOrGetsAMessage) {
  const Link link = Link::of({{{"_start"}, {}, {}, {"label"}}, {{"other"}}});
  size_t refused = 0;
  for_each_damage(link.image().bytes(), [&](const Bytes& bytes) {
    try {
      const elf::File image(InputFile::from_memory("image", bytes));
      EXPECT_TRUE(map::format_report(image).starts_with("image: "));
    } catch (const Error&) {
      ++refused;
    }
  });
  EXPECT_GT(refused, 100U);
}

// Images that are already out there hold these bytes.
TEST(Shares, VersionOneNeverChanges) {
  const Shares shares = {{"a.o", "b"}, {{1, 0x401000, 3}}, {{0, 0, 0x100}}};
  // clang-format off
  const Bytes bytes = {1, 0, 0, 0,  2, 0, 0, 0,  2, 0, 0, 0,
                       0, 0, 0, 0,  1, 0, 0, 0,  0, 0x10, 0x40, 0, 0, 0, 0, 0,  3, 0, 0, 0, 0, 0, 0, 0,
                       1, 0, 0, 0,  0, 0, 0, 0,  0, 0, 0, 0, 0, 0, 0, 0,        0, 1, 0, 0, 0, 0, 0, 0,
                       'a', '.', 'o', 0, 'b', 0};
  // clang-format on
  EXPECT_EQ(write_shares(shares), bytes);
  const elf::Object holder = {&kX86_32, {{.name = ".wick.shares", .bytes = bytes}}};
  EXPECT_EQ(read_shares(elf::File(InputFile::from_memory("image", elf::write_object(holder)))), shares);
}

}  // namespace
}  // namespace wick::ld
