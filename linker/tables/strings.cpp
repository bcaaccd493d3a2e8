#include "linker/tables/strings.h"

#include <algorithm>

#include "linker/input/usual_sections.h"

namespace wick::ld {
namespace {

using Fragment = StringPool::Fragment;

std::string_view output_name(const InputSection& section) {
  return section.usual != 0 ? usual_sections()[section.usual].name : section.name;
}

uint64_t address_at(uint32_t place, std::span<const uint64_t> chunk_addresses) {
  return chunk_addresses[place >> StringPool::kOffsetBits] + (place & StringPool::kOffsetMask);
}

}  // namespace

MergedStrings::MergedStrings(const Options& options)
    : options_(options), queue_(std::make_unique<StringQueue>(options.threads)) {}

bool MergedStrings::is_sure(const InputSection& section) const {
  return (section.flags & (SHF_ALLOC | SHF_GROUP | SHF_LINK_ORDER)) == 0 && !options_.planner;
}

void MergedStrings::add(const Objects& objects, ObjectId id, uint32_t index) {
  const InputSection& section = objects[id].sections[index];
  if (section.kind != InputSection::Kind::mergeable || !section.is_kept) return;
  if (!options_.merges_strings && section.is_loaded()) return;
  const auto entry_size = static_cast<uint32_t>(objects[id].file.sections()[index].sh_entsize);
  const uint32_t flags = section.flags & (SHF_ALLOC | SHF_MERGE | SHF_STRINGS | SHF_TLS);
  const PoolKey key = {output_name(section), flags, entry_size, section.alignment};
  const uint32_t pool = pool_numbers_.try_emplace(key, pools_.size()).first->second;
  if (pool == pools_.size()) {
    const StringPool::Form form = {entry_size, section.alignment, (flags & SHF_STRINGS) != 0};
    pools_.push_back({{section.name, SHT_PROGBITS, flags, section.alignment, entry_size},
                      std::make_shared<StringPool>(form)});
  }
  sources_.push_back({id, index, pool, queue_->add(*pools_[pool].strings, section.bytes)});
}

void MergedStrings::begin(const Objects& objects) {
  for (; objects_begun_ < objects.size(); ++objects_begun_) {
    const auto id = static_cast<ObjectId>(objects_begun_);
    for (const uint32_t i : objects[id].mergeable_sections) {
      if (is_sure(objects[id].sections[i])) add(objects, id, i);
    }
  }
  queue_->start();
}

void MergedStrings::finish(Objects& objects, Tables& tables) {
  begin(objects);
  for (const ObjectId id : in_image_order(objects)) {
    for (const uint32_t i : objects[id].mergeable_sections) {
      if (!is_sure(objects[id].sections[i])) add(objects, id, i);
    }
  }
  queue_->finish();
  for (const Source& source : sources_) {
    InputSection& section = objects[source.object].sections[source.section];
    section.kind = InputSection::Kind::merged;
    section.size = 0;
  }
  for (Pool& pool : pools_) {
    for (size_t i = 0; i < pool.strings->chunk_count(); ++i) {
      const auto write = [i, strings = pool.strings](const Program&, uint8_t* to) {
        strings->write_chunk(i, to);
      };
      pool.chunks.push_back(tables.add(pool.header, pool.strings->chunk_size(i), write));
    }
  }
}

void MergedStrings::place(Layout& layout, ObjectId tables) {
  const auto placement_of = [&](TableId table) { return layout.placements[tables][index_of(table)]; };
  for (Pool& pool : pools_) {
    pool.chunk_addresses.clear();
    for (const TableId chunk : pool.chunks) pool.chunk_addresses.push_back(placement_of(chunk).address);
  }
  for (uint32_t i = 0; i < sources_.size(); ++i) {
    Placement& placement = layout.placements[sources_[i].object][sources_[i].section];
    placement = placement_of(pools_[sources_[i].pool].chunks.front());
    placement.merged = i + 1;
  }
}

uint64_t MergedStrings::address_of(const Placement& placement, uint64_t offset) const {
  const Source& source = sources_[placement.merged - 1];
  const Pool& pool = pools_[source.pool];
  const Fragment fragment =
      std::ranges::upper_bound(pool.strings->fragments(source.number), offset, {}, &Fragment::start)[-1];
  return address_at(fragment.place, pool.chunk_addresses) + (offset - fragment.start);
}

bool MergedStrings::list_starts(const Placement& placement, size_t look_ups, StringStarts& starts) const {
  constexpr uint32_t kGranule = StringStarts::kGranule;
  constexpr size_t kStepsPerLookUp = 32;
  const Source& source = sources_[placement.merged - 1];
  const Pool& pool = pools_[source.pool];
  const std::span<const Fragment> fragments = pool.strings->fragments(source.number);
  const size_t granule_count = fragments.back().start / kGranule + 1;
  if (fragments.size() + granule_count > look_ups * kStepsPerLookUp) return false;
  starts.granules_.assign(granule_count, {});
  starts.addresses_.resize(fragments.size());
  uint32_t count = 0;
  for (const Fragment fragment : fragments) {
    const uint64_t address = address_at(fragment.place, pool.chunk_addresses);
    if (address > INT32_MAX) continue;
    starts.addresses_[count++] = address;
    StringStarts::Granule& granule = starts.granules_[fragment.start / kGranule];
    granule = {granule.starts | uint32_t{1} << fragment.start % kGranule, count};
  }
  return true;
}

}  // namespace wick::ld
