#include "parallel/probes.hpp"
#include "support/checks.hpp"

using namespace probes;

namespace
{

constexpr Policy policies[] = {Policy::Default, Policy::Flat, Policy::Tiled, Policy::OddTiles};
constexpr Index sizes[] = {0, 1, 31, 257, 8193, 300007};
constexpr Index big = Index{1} << 33;

} // namespace

struct OnExecutor {
  Executor exec = make_executor(runs_on_cuda(), 3);
};

BOOST_FIXTURE_TEST_SUITE(parallel, OnExecutor)

BOOST_AUTO_TEST_CASE(every_index_is_visited_once)
{
  for (const Index n : sizes) {
    BOOST_TEST(visits(exec, n) == Counts(n, 1));
  }
  for (const Policy policy : policies) {
    for (const auto [x, y] : {std::array<Index, 2>{0, 5}, {5, 0}, {1, 1}, {3, 600001}, {70001, 3}, {509, 515}}) {
      BOOST_TEST(visits(exec, policy, x, y) == Counts(x * y, 1));
    }
    for (const auto [x, y, z] : {std::array<Index, 3>{4, 4, 0}, {1, 1, 140001}, {33, 9, 5}, {256, 31, 47}}) {
      BOOST_TEST(visits(exec, policy, x, y, z) == Counts(x * y * z, 1));
    }
  }
}

BOOST_AUTO_TEST_CASE(indices_have_64_bits)
{
  for (const Policy policy : {Policy::Default, Policy::Flat}) {
    BOOST_TEST(last_index(exec, policy, 70000, 70000) == Index{70000} * 70000 - 1);
  }
}

BOOST_AUTO_TEST_CASE(a_subset_visits_only_its_indices)
{
  BOOST_TEST(subset_visits(exec, 6, {4, 0, 5}) == Counts({1, 0, 0, 0, 1, 1}));
  BOOST_TEST(subset_visits(exec, 2, {}) == Counts({0, 0}));
}

BOOST_AUTO_TEST_CASE(teams_share_scratch_of_any_size)
{
  // Within the default shared memory of a GPU, within its largest, and beyond.
  for (const auto [teams, length] : {std::array{700, 77}, {5, 10000}, {3, 40000}}) {
    Counts expected;
    for (Index team = 0; team < teams; ++team) {
      for (int i = length - 1; i >= 0; --i) {
        expected.push_back(team + i);
      }
      expected.push_back(team * length + Index{length} * (length - 1) / 2);
    }
    BOOST_TEST(team_reversal(exec, teams, length, 96) == expected);
  }
}

BOOST_AUTO_TEST_CASE(packs_compute_on_every_lane)
{
  Counts expected;
  for (Index i = 0; i < 64; ++i) {
    expected.push_back(2 * i + 1);
  }
  BOOST_TEST(packed_odd_numbers(exec) == expected);
}

BOOST_AUTO_TEST_CASE(reductions_and_atomics_are_exact_on_integers)
{
  BOOST_TEST(reductions(exec, 0) == Counts({0, 2 * big, -1}));
  for (const Index n : std::span(sizes).subspan(1)) {
    const Index triangle = n * (n - 1) / 2;
    BOOST_TEST(reductions(exec, n) == Counts({n * big + triangle, big, big + n - 1}));
    BOOST_TEST(atomics(exec, n) == Counts({n * big + triangle, big, big + n - 1, triangle, 1 - n, n - 1}));
  }
}

BOOST_AUTO_TEST_CASE(a_sum_has_the_same_bits_for_any_thread_count)
{
  const Index n = 1000000;
  const double sum = harmonic_sum(exec, n);
  BOOST_TEST(std::abs(sum - (std::log(1e6) + std::numbers::egamma + 0.5e-6)) < 1e-11);
  for (const int threads : {1, 2, 7}) {
    BOOST_TEST(harmonic_sum(make_executor(runs_on_cuda(), threads), n) == sum);
  }
}

BOOST_AUTO_TEST_CASE(a_scan_sums_the_terms_before_each_index)
{
  for (const Index n : sizes) {
    Counts expected;
    for (Index i = 0; i < n; ++i) {
      expected.push_back(i * (big / 4) + i * (i - 1) / 2);
    }
    BOOST_TEST(prefix_sums(exec, n) == expected);
  }
}

BOOST_AUTO_TEST_CASE(an_impossible_launch_is_refused_on_every_executor)
{
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"probe", "1024"}, [&] { visits(exec, Policy::TooLargeTiles, 4, 4); }));
  BOOST_TEST(fails(ErrorCode::InvalidInput, {"probe", "steps of 32"}, [&] { team_reversal(exec, 1, 4, 33); }));
}

BOOST_AUTO_TEST_SUITE_END()
