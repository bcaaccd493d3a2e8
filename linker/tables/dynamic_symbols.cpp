#include "linker/tables/dynamic_symbols.h"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "linker/program.h"

namespace wick::ld {
namespace {

constexpr uint32_t kSymbolsPerBucket = 4;
constexpr uint32_t kFilterBitsPerSymbol = 12;
constexpr uint32_t kSecondFilterShift = 26;

uint32_t gnu_hash(std::string_view name) {
  uint32_t hash = 5381;
  for (const char c : name) hash = hash * 33 + static_cast<uint8_t>(c);
  return hash;
}

uint32_t sysv_hash(std::string_view name) {
  uint32_t hash = 0;
  for (const char c : name) {
    hash = (hash << 4) + static_cast<uint8_t>(c);
    hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return hash;
}

template <class Word>
void append_words(Bytes& bytes, const std::vector<Word>& words, size_t size = sizeof(Word)) {
  for (const Word word : words) append_value(bytes, word, size);
}

// Without the `@VERSION` of a symbol that names one.
std::string_view plain_name(const Global& global) {
  const bool names_version = global.is_in_library() || (global.version & kHiddenVersion) != 0;
  return names_version ? global.name().substr(0, global.name().find('@')) : global.name();
}

}  // namespace

// What the loader may look up comes last, in the order of the GNU hash table's buckets.
void DynamicSymbols::choose_symbols(const Modules& modules, const Slots& slots) {
  std::vector<Symbol> hashed;
  symbols_.push_back({GlobalId::none});
  for (const Slots::Entry& entry : slots.entries()) {
    const Global& global = modules.symbols[entry.global];
    const bool has_address = entry.copy != TableId::none || (entry.needs & Scan::kCanonical) != 0;
    if (!global.is_in_object() && (has_address || global.is_preemptible))
      (has_address ? hashed : symbols_).push_back({entry.global, plain_name(global)});
  }
  for (const Global& global : modules.symbols.globals()) {
    if (global.is_exported) hashed.push_back({modules.symbols.globals().id_of(global), plain_name(global)});
  }
  for (Symbol& symbol : hashed) symbol.hash = gnu_hash(symbol.name);
  bucket_count_ = hashed.size() / kSymbolsPerBucket + 1;
  std::ranges::stable_sort(hashed, {}, [&](const Symbol& symbol) { return symbol.hash % bucket_count_; });
  first_hashed_ = symbols_.size();
  symbols_.insert(symbols_.end(), hashed.begin(), hashed.end());

  indexes_.resize(modules.symbols.globals().size());
  for (uint32_t i = 1; i < symbols_.size(); ++i) {
    indexes_[symbols_[i].global] = i;
    symbols_[i].name_offset = names_.add(symbols_[i].name);
  }
}

void DynamicSymbols::add_library_names(const Modules& modules, const Options& options) {
  for (const Library& library : modules.libraries.all()) {
    const uint32_t offset = library.is_needed ? names_.add(library.shared()->soname()) : 0;
    soname_offsets_.add(offset);
    if (library.is_needed) tags_.push_back({DT_NEEDED, offset});
  }
  if (!options.soname.empty()) tags_.push_back({DT_SONAME, names_.add(options.soname)});
  std::string run_path;
  for (const std::string& folder : options.run_paths) run_path += (run_path.empty() ? "" : ":") + folder;
  if (!run_path.empty())
    tags_.push_back({options.has_old_run_path ? DT_RPATH : DT_RUNPATH, names_.add(run_path)});
}

// The records of versions are alike in both classes.
Bytes DynamicSymbols::define_versions(std::span<const VersionScript::Version> versions,
                                      const Options& options) {
  Bytes bytes;
  for (size_t i = 0; !versions.empty() && i <= versions.size(); ++i) {
    const VersionScript::Version version =
        i == 0 ? VersionScript::Version{options.soname.empty() ? options.output_name : options.soname}
               : versions[i - 1];
    const size_t name_count = 1 + version.parents.size();
    const auto size = static_cast<uint32_t>(sizeof(Elf64_Verdef) + name_count * sizeof(Elf64_Verdaux));
    append_value(bytes,
                 Elf64_Verdef{VER_DEF_CURRENT, static_cast<uint16_t>(i == 0 ? VER_FLG_BASE : 0),
                              static_cast<uint16_t>(i + 1), static_cast<uint16_t>(name_count),
                              sysv_hash(version.name), sizeof(Elf64_Verdef), i < versions.size() ? size : 0});
    for (size_t j = 0; j < name_count; ++j) {
      append_value(bytes, Elf64_Verdaux{names_.add(j == 0 ? version.name : version.parents[j - 1]),
                                        j + 1 < name_count ? uint32_t{sizeof(Elf64_Verdaux)} : 0});
    }
  }
  return bytes;
}

Bytes DynamicSymbols::require_versions(const Modules& modules, uint16_t next_index,
                                       std::vector<uint16_t>& indexes, uint32_t& library_count) {
  std::map<LibraryId, std::map<std::string_view, uint16_t>> required;
  for (size_t i = 1; i < symbols_.size(); ++i) {
    const Global& global = modules.symbols[symbols_[i].global];
    if (!global.is_in_library()) continue;
    const std::string_view version = modules.libraries[global.library()].shared()->version_of(global.index);
    if (version.empty()) continue;
    const auto [found, is_new] = required[global.library()].try_emplace(version, next_index);
    if (is_new) ++next_index;
    indexes[i] = found->second;
  }

  Bytes bytes;
  for (const auto& [library, versions] : required) {
    const auto size = static_cast<uint32_t>(sizeof(Elf64_Verneed) + versions.size() * sizeof(Elf64_Vernaux));
    append_value(bytes, Elf64_Verneed{VER_NEED_CURRENT, static_cast<uint16_t>(versions.size()),
                                      soname_offsets_[library], sizeof(Elf64_Verneed),
                                      ++library_count < required.size() ? size : 0});
    size_t left = versions.size();
    for (const auto& [name, index] : versions) {
      append_value(bytes, Elf64_Vernaux{sysv_hash(name), 0, index, names_.add(name),
                                        --left != 0 ? uint32_t{sizeof(Elf64_Vernaux)} : 0});
    }
  }
  return bytes;
}

// A Bloom filter with two bits for each name, the first symbol of each bucket, and each symbol's hash, whose
// lowest bit ends its bucket.
Bytes DynamicSymbols::make_gnu_hash(const Target& target) const {
  const uint32_t bits = target.address_size * 8;
  std::vector<uint64_t> filter(
      std::bit_ceil((symbols_.size() - first_hashed_) * kFilterBitsPerSymbol / bits + 1));
  std::vector<uint32_t> buckets(bucket_count_);
  std::vector<uint32_t> chains;
  for (uint32_t i = first_hashed_; i < symbols_.size(); ++i) {
    const uint32_t hash = symbols_[i].hash;
    filter[hash / bits % filter.size()] |=
        uint64_t{1} << hash % bits | uint64_t{1} << (hash >> kSecondFilterShift) % bits;
    if (uint32_t& first = buckets[hash % bucket_count_]; first == 0) first = i;
    const bool is_last =
        i + 1 == symbols_.size() || symbols_[i + 1].hash % bucket_count_ != hash % bucket_count_;
    chains.push_back((hash & ~1U) | (is_last ? 1 : 0));
  }
  Bytes bytes;
  append_words<uint32_t>(bytes, {bucket_count_, static_cast<uint32_t>(first_hashed_),
                                 static_cast<uint32_t>(filter.size()), kSecondFilterShift});
  append_words(bytes, filter, target.address_size);
  append_words(bytes, buckets);
  append_words(bytes, chains);
  return bytes;
}

Bytes DynamicSymbols::make_sysv_hash() const {
  const auto count = static_cast<uint32_t>(symbols_.size());
  std::vector<uint32_t> buckets(count);
  std::vector<uint32_t> chains(count);
  for (uint32_t i = 1; i < count; ++i)
    chains[i] = std::exchange(buckets[sysv_hash(symbols_[i].name) % count], i);
  Bytes bytes;
  append_words<uint32_t>(bytes, {count, count});
  append_words(bytes, buckets);
  append_words(bytes, chains);
  return bytes;
}

void DynamicSymbols::write(const Program& program, uint8_t* to) const {
  for (const Symbol& own : symbols_) {
    elf::Symbol symbol = own.global == GlobalId::none ? elf::Symbol{} : program.describe(own.global);
    symbol.st_name = own.name_offset;
    // Other modules must get the address that this one uses.
    if (const Slots::Entry* entry = program.slots.find(own.global); entry != nullptr && entry->is_indirect) {
      symbol.st_info = ELF64_ST_INFO(ELF64_ST_BIND(symbol.st_info), STT_FUNC);
      symbol.st_value = program.addresses[own.global];
      symbol.st_shndx = elf::widen_index(program.layout.index_near(symbol.st_value));
    }
    to = elf::store_record(program.target(), to, symbol);
  }
}

DynamicSymbols::DynamicSymbols(const Modules& modules, const Slots& slots,
                               std::span<const VersionScript::Version> versions, Tables& tables,
                               const Options& options) {
  const Target& target = *modules.target;
  const uint32_t word = target.address_size;
  add_library_names(modules, options);
  choose_symbols(modules, slots);
  std::vector<uint16_t> version_indexes;
  version_indexes.reserve(symbols_.size());
  for (const Symbol& symbol : symbols_)
    version_indexes.push_back(symbol.global == GlobalId::none ? VER_NDX_LOCAL
                                                              : modules.symbols[symbol.global].version);
  Bytes definitions = define_versions(versions, options);
  uint32_t library_count = 0;
  Bytes requirements = require_versions(modules, VersionScript::kFirstVersion + versions.size(),
                                        version_indexes, library_count);

  const auto add = [&](int64_t tag, const Tables::Header& header, Bytes bytes) {
    tags_.push_back({tag, 0, tables.add(header, std::move(bytes))});
    return tags_.back().table;
  };
  names_table_ = add(DT_STRTAB, {".dynstr", SHT_STRTAB}, {names_.bytes().begin(), names_.bytes().end()});
  tags_.push_back({DT_STRSZ, names_.bytes().size()});
  const auto size = static_cast<uint32_t>(elf::record_size<elf::Symbol>(target));
  table_ =
      tables.add({".dynsym", SHT_DYNSYM, SHF_ALLOC, word, size, names_table_, 1}, symbols_.size() * size,
                 [](const Program& program, uint8_t* to) { program.dynamic_symbols.write(program, to); });
  tags_.push_back({DT_SYMTAB, 0, table_});
  tags_.push_back({DT_SYMENT, size});
  if (options.has_sysv_hash) add(DT_HASH, {".hash", SHT_HASH, SHF_ALLOC, 4, 4, table_}, make_sysv_hash());
  if (options.has_gnu_hash)
    add(DT_GNU_HASH, {".gnu.hash", SHT_GNU_HASH, SHF_ALLOC, word, 0, table_}, make_gnu_hash(target));

  if (definitions.empty() && requirements.empty()) return;
  Bytes index_bytes;
  append_words(index_bytes, version_indexes);
  add(DT_VERSYM, {".gnu.version", SHT_GNU_versym, SHF_ALLOC, 2, 2, table_}, std::move(index_bytes));
  if (!definitions.empty()) {
    const auto count = static_cast<uint32_t>(versions.size() + 1);
    add(DT_VERDEF, {".gnu.version_d", SHT_GNU_verdef, SHF_ALLOC, 4, 0, names_table_, count},
        std::move(definitions));
    tags_.push_back({DT_VERDEFNUM, count});
  }
  if (!requirements.empty()) {
    add(DT_VERNEED, {".gnu.version_r", SHT_GNU_verneed, SHF_ALLOC, 4, 0, names_table_, library_count},
        std::move(requirements));
    tags_.push_back({DT_VERNEEDNUM, library_count});
  }
}

}  // namespace wick::ld
