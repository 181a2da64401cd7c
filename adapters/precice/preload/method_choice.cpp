#include "precice/preload/method_choice.hpp"

#include "precice/preload/halo.hpp"

namespace rbfmap::coupling
{
namespace
{

/// A set-up for so many sites takes the first rank some seconds, and under a gigabyte.
constexpr std::size_t most_sites = 1000000;

/// The coordinates of about one in so many sites. Their places decide which, so the partition does not.
std::string thin_out(const SolverMesh &sites, std::size_t one_in)
{
  std::string kept;
  for (std::size_t k = 0; k < sites.size(); ++k) {
    const std::string_view place(reinterpret_cast<const char *>(&sites.coordinates[k * sites.dimensions]),
                                 sites.dimensions * sizeof(double));
    if (std::hash<std::string_view>{}(place) % one_in == 0) {
      kept += place;
    }
  }
  return kept;
}

} // namespace

bool may_fill_volume(const Report &report)
{
  return reaches_everywhere({.method = report.method}) || (report.far_sites && !report.far_sites->empty());
}

MethodChoice agree_on_method(const PostsAmongRanks &posts, const Identity &own, bool is_in_doubt,
                             const SolverMesh &sites,
                             const std::function<MethodChoice(const SolverMesh &all_sites)> &choose)
{
  using Tally = std::array<std::size_t, 2>;
  const Tally tally{is_in_doubt ? 1U : 0U, sites.size()};
  std::size_t doubters = 0;
  std::size_t all_sites = 0;
  for (const auto [doubts, count] : posts("doubts").gather<Tally>(own, {&tally, 1})) {
    doubters += doubts;
    all_sites += count;
  }
  if (doubters == 0) {
    return {};
  }
  const Post of_sites = posts("sites");
  const std::string body = thin_out(sites, all_sites / most_sites + 1);
  const std::size_t length = body.size() / sizeof(double);
  const std::vector<std::size_t> lengths = of_sites.gather<std::size_t>(own, {&length, 1}, body);
  SolverMesh all{sites.dimensions};
  for (std::size_t rank = 0; rank < lengths.size() && own.rank == 0; ++rank) {
    all.coordinates.resize(all.coordinates.size() + lengths[rank]);
    of_sites.read(rank, 0, std::as_writable_bytes(std::span(all.coordinates).last(lengths[rank])));
  }
  const MethodChoice choice = own.rank == 0 ? choose(all) : MethodChoice();
  return posts("method").gather<MethodChoice>(own, {&choice, 1}).front();
}

} // namespace rbfmap::coupling
