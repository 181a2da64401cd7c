#include "executors/cuda/copiers.hpp"

#include <boost/test/unit_test.hpp>

#include <algorithm>
#include <numeric>
#include <vector>

using rbfmap::SharedCopy;

namespace
{

rbfmap::Copiers &copiers()
{
  static auto &instance = *new rbfmap::Copiers;
  return instance;
}

/// Whether each piece is complete when `finish` returns, and nothing beyond the end is written. For a copy from the
/// bus, the source arrives piece by piece.
bool copies_piecewise(std::size_t bytes, int helpers, bool is_for_bus)
{
  std::vector<std::uint32_t> counted(bytes / 4 + 1);
  std::iota(counted.begin(), counted.end(), 1);
  const auto *all = reinterpret_cast<const std::byte *>(counted.data());
  std::vector<std::byte> arrived(bytes);
  std::vector to(bytes + 1, std::byte{7});
  const auto copy = std::make_shared<SharedCopy>(to.data(), is_for_bus ? all : arrived.data(), bytes, is_for_bus);
  copiers().offer(copy, helpers);
  bool agrees = true;
  for (std::size_t offset = 0; offset < bytes; offset += SharedCopy::piece) {
    const std::size_t end = std::min(offset + SharedCopy::piece, bytes);
    if (!is_for_bus) {
      std::copy(all + offset, all + end, &arrived[offset]);
      copy->release(end);
    }
    copy->finish(offset);
    agrees = std::equal(all + offset, all + end, &to[offset]) && agrees;
  }
  return agrees && to.back() == std::byte{7};
}

} // namespace

BOOST_AUTO_TEST_SUITE(staged_copies)

BOOST_AUTO_TEST_CASE(any_number_of_helpers_gives_a_whole_copy)
{
  for (const int helpers : {0, 1, 5}) {
    for (const std::size_t bytes :
         {SharedCopy::piece, 2 * SharedCopy::piece + 70001, SharedCopy::pieces * SharedCopy::piece}) {
      BOOST_TEST(copies_piecewise(bytes, helpers, true));
      BOOST_TEST(copies_piecewise(bytes, helpers, false));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
