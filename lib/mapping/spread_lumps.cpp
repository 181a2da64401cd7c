#include "mapping/spread_lumps.hpp"

#include "distributed/regions.hpp"
#include "distributed/route.hpp"
#include "distributed/spread_mesh.hpp"

namespace rbfmap
{
namespace
{

/// Joins the lumps that have one key, in the keys' order. `means` gets the share of each in the mean of its lump.
template <class Part>
std::vector<Part> join_by_key(const std::vector<Part> &parts, Index first_row, Index first_column, Entries &means)
{
  std::vector<Index> order(parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index k) { return parts[k].key; });
  std::vector<Part> joined;
  for (auto begin = order.begin(), end = begin; begin != order.end(); begin = end) {
    const Part &first = parts[*begin];
    end = std::find_if(begin, order.end(), [&](Index k) { return parts[k].key != first.key; });
    Lump sum;
    for (const Index k : std::span(begin, end)) {
      sum.count += parts[k].lump.count;
      sum.centre = sum.centre + parts[k].lump.count * (parts[k].lump.centre - first.lump.centre);
    }
    sum.centre = first.lump.centre + (1 / sum.count) * sum.centre;
    for (const Index k : std::span(begin, end)) {
      const Lump &own = parts[k].lump;
      sum.covariance = sum.covariance +
                       (own.covariance + Symmetric::square_of(own.centre - sum.centre)).scaled(own.count / sum.count);
      means.push_back({first_row + std::ssize(joined), first_column + k, own.count / sum.count});
    }
    joined.push_back({{}, first.key, sum});
  }
  return joined;
}

} // namespace

SpreadLumps::SpreadLumps(const Context &context, Points nodes, Points sites, const Holds &holds)
    : context_(context), holds_(holds), nodes_(download(context.backend, nodes)),
      places_(download(context.backend, sites))
{
  std::ranges::transform(nodes_, nodes_.begin(), holds.frame);
  std::ranges::transform(places_, places_.begin(), holds.frame);
  std::vector<Keyed> ones(nodes_.size());
  std::ranges::transform(nodes_, ones.begin(), [](Point node) { return Keyed{hash_of(node), {1}}; });
  for (const Keyed &copies : context.ranks.add_up_by_key(std::move(ones))) {
    shares_.push_back(1 / copies.value.x);
  }
}

std::vector<std::uint64_t> SpreadLumps::choose_keys()
{
  std::vector<std::uint64_t> keys(nodes_.size());
  if (levels_ == 0) {
    std::ranges::transform(nodes_, keys.begin(), hash_of);
    last_count_ = context_.ranks.count_distinct(keys);
    return keys;
  }
  last_count_ = widen_cubes(side_, last_count_, [&](double side) {
    std::ranges::transform(nodes_, keys.begin(), [&](Point node) { return cube_of(node, side); });
    std::vector<std::uint64_t> distinct = keys;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    return context_.ranks.count_distinct(distinct);
  });
  return keys;
}

std::vector<SpreadLumps::Part> SpreadLumps::form_parts()
{
  const std::vector<std::uint64_t> keys = choose_keys();
  std::vector<Part> each(nodes_.size());
  for (std::size_t i = 0; i < each.size(); ++i) {
    each[i] = {{}, keys[i], {shares_[i], nodes_[i]}};
  }
  return join_by_key(each, parts_, 0, of_nodes_);
}

std::vector<SpreadLumps::Part> SpreadLumps::fetch_parts(bool is_wanted)
{
  Backend &backend = context_.backend;
  const std::vector<Part> own = form_parts();
  std::vector<Point> centres(own.size());
  std::ranges::transform(own, centres.begin(), [](const Part &part) { return part.lump.centre; });
  const PointBuffer points = upload(backend, centres);
  if (levels_ == 1 && is_wanted) {
    std::ranges::transform(holds_.holds.read(), places_.begin(), &Hold::anchor);
  }
  const PointBuffer places = is_wanted ? upload(backend, places_) : PointBuffer();
  std::vector<Part> parts;
  for (const Item &item :
       collect_near(backend, context_.ranks.communicator(), points.view(), places.view(), most_held + 1).read()) {
    parts.push_back({item, 0, {}});
  }
  parts = ask(
      context_.ranks.communicator(), parts, [](const Part &part) { return part.item.rank; },
      [&](PerRank<Part> &lists) {
        for (std::vector<Part> &list : lists) {
          for (Part &part : list) {
            const Vertex index = part.item.index;
            part = {{{}, part.item.rank, static_cast<Vertex>(parts_ + index)}, own[index].key, own[index].lump};
          }
        }
      });
  parts_ += std::ssize(own);
  ++levels_;
  return parts;
}

Buffer<Lump> SpreadLumps::next()
{
  std::ignore = context_.ranks.sum(1);
  const std::vector<Part> parts = fetch_parts(true);
  std::vector<Lump> lumps;
  for (const Part &joined : join_by_key(parts, lumps_, std::ssize(fetched_), of_fetched_)) {
    lumps.push_back(joined.lump);
  }
  std::ranges::transform(parts, std::back_inserter(fetched_), &Part::item);
  lumps_ += std::ssize(lumps);
  return {context_.backend, std::span<const Lump>(lumps)};
}

OperatorPtr SpreadLumps::finish()
{
  while (context_.ranks.sum(0) > 0) {
    fetch_parts(false);
  }
  Backend &backend = context_.backend;
  const auto route = std::make_shared<Route>(context_, parts_, upload(backend, fetched_));
  return product(sparse_product(backend, csr_of(backend, std::move(of_fetched_), lumps_, std::ssize(fetched_))), route,
                 sparse_product(backend, csr_of(backend, std::move(of_nodes_), parts_, std::ssize(nodes_))));
}

} // namespace rbfmap
