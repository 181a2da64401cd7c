#include "distributed/seams.hpp"

#include "cells/body_kernels.hpp"
#include "distributed/route.hpp"

#include <unordered_map>

namespace rbfmap
{
namespace
{

/// What each node has in common with all that may be its copies: its ID, or else its place.
std::vector<std::int64_t> identify(Communicator &ranks, const Items &nodes, const NodeIds &ids)
{
  std::vector<std::int64_t> keys(nodes.size());
  if (!ids) {
    std::ranges::transform(nodes, keys.begin(), [](const Item &node) { return hash_of(node.at); });
    return keys;
  }
  std::ranges::transform(nodes, keys.begin(), key_of);
  return ask(
      ranks, keys, [](std::int64_t key) { return static_cast<int>(key >> 32); },
      [&](PerRank<std::int64_t> &lists) {
        for (std::vector<std::int64_t> &list : lists) {
          std::ranges::transform(list, list.begin(),
                                 [&](std::int64_t key) { return (*ids)[static_cast<Vertex>(key)]; });
        }
      });
}

/// The nodes with each key that several ranks have.
std::vector<std::vector<Vertex>> list_shared_places(const Items &nodes, const std::vector<std::int64_t> &keys)
{
  std::vector<std::pair<std::int64_t, Vertex>> order(nodes.size());
  for (Vertex i = 0; i < std::ssize(nodes); ++i) {
    order[i] = {keys[i], i};
  }
  std::ranges::sort(order);
  std::vector<std::vector<Vertex>> places;
  for (std::size_t begin = 0, end = 0; begin < order.size(); begin = end) {
    while (end < order.size() && order[end].first == order[begin].first) {
      ++end;
    }
    if (nodes[order[begin].second].rank != nodes[order[end - 1].second].rank) { // they are dealt in the ranks' order
      std::vector<Vertex> &place = places.emplace_back();
      std::ranges::for_each(std::span(order).subspan(begin, end - begin),
                            [&](auto own) { place.push_back(own.second); });
    }
  }
  return places;
}

/// A label for each node, shared by those that matching sides join.
std::vector<Vertex> match_sides(const Context &context, const HostElements &dealt,
                                const std::vector<std::vector<Vertex>> &places)
{
  Backend &backend = context.backend;
  std::vector<Vertex> place_of(dealt.nodes.size());
  std::iota(place_of.begin(), place_of.end(), 0);
  std::vector<bool> is_shared(place_of.size());
  for (const std::vector<Vertex> &place : places) {
    for (const Vertex node : place) {
      place_of[node] = place[0];
      is_shared[node] = true;
    }
  }
  std::vector<Vertex> at_seams;
  for (Vertex e = 0; e < dealt.size(); ++e) {
    if (std::ranges::any_of(dealt.nodes_of(e), [&](Vertex node) { return is_shared[node]; })) {
      at_seams.push_back(e);
    }
  }
  return at_seams.empty()
             ? place_of
             : backend.bodies()
                   .weld(PlacedElements(backend, dealt, &at_seams).elements,
                         {backend, std::span<const Vertex>(place_of)}, std::ssize(place_of), context.options.two_sided)
                   .of_point.read();
}

/// What the holder of a copy is told.
struct Copy {
  Item stand_in;
  double share;
  Index index;
};

} // namespace

Seams weld_seams(const Context &context, const Regions &regions, Index held, const NodeIds &ids, HostElements &dealt)
{
  Communicator &ranks = context.ranks.communicator();
  Items &nodes = dealt.nodes;
  const std::vector<std::vector<Vertex>> places = list_shared_places(nodes, identify(ranks, nodes, ids));
  const std::vector<Vertex> labels = ids ? std::vector<Vertex>() : match_sides(context, dealt, places);
  std::vector<bool> has_element(nodes.size());
  std::ranges::for_each(dealt.links, [&](Vertex node) { has_element[node] = true; });

  // The rank in whose region a node lies has all elements around it, and decides.
  const auto is_here = [&](const Item &node) { return regions.holds({node.at, node.at}); };
  std::unordered_map<std::int64_t, Item> stand_ins;
  PerRank<Copy> copies(context.ranks.size());
  for (const std::vector<Vertex> &place : places) {
    const auto joined = std::ranges::find_if(place, [&](Vertex node) { return has_element[node]; });
    const auto takes_share = [&](Vertex node) { return has_element[node] || joined == place.end(); };
    const auto stand_in_of = [&](Vertex node) {
      return has_element[node] && !ids
                 ? *std::ranges::find(place, labels[node], [&](Vertex other) { return labels[other]; })
             : joined != place.end() ? *joined
                                     : place[0];
    };
    std::unordered_map<Vertex, int> sharers;
    std::ranges::for_each(place, [&](Vertex node) { sharers[stand_in_of(node)] += takes_share(node) ? 1 : 0; });
    for (std::size_t k = 0; k < place.size() && is_here(nodes[place[0]]); ++k) {
      const Item &node = nodes[place[k]];
      const Vertex stand_in = stand_in_of(place[k]);
      stand_ins[key_of(node)] = nodes[stand_in];
      copies[node.rank].push_back({nodes[stand_in], takes_share(place[k]) ? 1.0 / sharers[stand_in] : 0, node.index});
    }
  }
  if (context.ranks.sum(stand_ins.size()) == 0) {
    return {};
  }
  nodes = ask(
      ranks, nodes, [&](const Item &node) { return regions.rank_of(node.at); },
      [&](PerRank<Item> &lists) {
        for (Items &list : lists) {
          for (Item &node : list) {
            const auto found = stand_ins.find(key_of(node));
            node = found != stand_ins.end() ? found->second : node;
          }
        }
      });
  if (dealt.form.on_cells) {
    return {};
  }

  Items items(held);
  std::vector<double> shares(held, 1);
  for (Vertex i = 0; i < held; ++i) {
    items[i] = {{}, context.ranks.own(), i};
  }
  for (const std::vector<Copy> &of_rank : exchange(ranks, std::move(copies))) {
    for (const Copy &copy : of_rank) {
      items[copy.index] = copy.stand_in;
      shares[copy.index] = copy.share;
    }
  }
  const Buffer<Item> uploaded = upload(context.backend, items);
  const auto sharing = std::make_shared<Route>(context, held, uploaded);
  sharing->weights = {context.backend, std::span<const double>(shares)};
  return {std::make_shared<Route>(context, held, uploaded), sharing};
}

} // namespace rbfmap
