#include "linker/tables/string_pool.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <random>

#include "linker/workers.h"

namespace wick::ld {
namespace {

using Strings = std::vector<std::string>;

// The pool's bytes, and where each string of each section went.
struct Pooled {
  bool operator==(const Pooled&) const = default;

  std::string bytes;
  std::vector<std::vector<size_t>> offsets;
};

Pooled pool_of(const std::vector<Strings>& sections, StringPool::Form form, std::span<const uint32_t> order,
               unsigned threads) {
  StringPool pool(form);
  Strings texts(sections.size());
  for (size_t i = 0; i < sections.size(); ++i) {
    for (const std::string& string : sections[i]) texts[i] += string;
    pool.add(bytes_of(texts[i]));
  }
  Workers(threads, threads).run(order.size(), [&](size_t i, unsigned) { pool.merge(order[i]); });

  Pooled pooled;
  std::vector<size_t> chunk_starts;
  for (size_t i = 0; i < pool.chunk_count(); ++i) {
    Bytes chunk(pool.chunk_size(i), 0xff);
    pool.write_chunk(i, chunk.data());
    chunk_starts.push_back(pooled.bytes.size());
    pooled.bytes += text_of(chunk);
  }
  for (uint32_t i = 0; i < sections.size(); ++i) {
    std::vector<size_t>& offsets = pooled.offsets.emplace_back();
    for (const auto [start, place] : pool.fragments(i))
      offsets.push_back(chunk_starts[place >> StringPool::kOffsetBits] + (place & StringPool::kOffsetMask));
  }
  return pooled;
}

// Few letters make repeats and shared starts. Some strings are empty, and a few outgrow a chunk.
std::string random_string(StringPool::Form form, std::mt19937& random) {
  const size_t longest = random() % 2000 == 0 ? 400'000 : random() % 2 == 0 ? 3 : 100;
  const size_t length = form.has_strings ? random() % longest : 1;
  std::string string((length + (form.has_strings ? 1 : 0)) * form.entry_size, '\0');
  for (size_t i = 0; i < length; ++i)
    string[i * form.entry_size + random() % form.entry_size] = static_cast<char>('a' + random() % 2);
  return string;
}

RC_GTEST_PROP(StringPool, HoldsEachStringOnceWhateverTheThreads, (uint32_t seed)) {
  std::mt19937 random(seed);
  const StringPool::Form form = {*rc::gen::element(1U, 1U, 2U, 4U), *rc::gen::element(1U, 8U),
                                 *rc::gen::element(true, true, false)};
  std::vector<Strings> sections(1 + random() % 6);
  for (Strings& section : sections) {
    section.resize(1 + random() % (random() % 4 == 0 ? 1000 : 30));
    std::ranges::generate(section, [&] { return random_string(form, random); });
  }
  std::vector<uint32_t> order(sections.size());
  std::iota(order.begin(), order.end(), 0);
  const Pooled pooled = pool_of(sections, form, order, 1);

  std::map<std::string_view, size_t> offsets;
  for (size_t i = 0; i < sections.size(); ++i) {
    RC_ASSERT(pooled.offsets[i].size() == sections[i].size());
    for (size_t j = 0; j < sections[i].size(); ++j) {
      const size_t offset = pooled.offsets[i][j];
      RC_ASSERT(offset % form.alignment == 0U);
      RC_ASSERT(std::string_view(pooled.bytes).substr(offset).starts_with(sections[i][j]));
      RC_ASSERT(offsets.try_emplace(sections[i][j], offset).first->second == offset);
    }
  }
  size_t size = 0;
  for (const auto& [string, offset] : offsets) size += align_up(string.size(), form.alignment);
  RC_ASSERT(pooled.bytes.size() == size);

  std::shuffle(order.begin(), order.end(), random);
  RC_ASSERT((pool_of(sections, form, order, 3) == pooled));
}

}  // namespace
}  // namespace wick::ld
