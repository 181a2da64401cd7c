#include "distributed/host_elements.hpp"

#include "runtime/field_kernels.hpp"

namespace rbfmap
{
namespace
{

/// Copies each entry of a list once, when it is first asked for.
template <class T>
class Picker
{
public:
  explicit Picker(const std::vector<T> &all) : all_(all), places_(all.size(), -1) {}

  Vertex operator()(Vertex entry)
  {
    if (places_[entry] < 0) {
      places_[entry] = static_cast<Vertex>(picked_.size());
      picked_.push_back(entry);
    }
    return places_[entry];
  }

  /// It then starts anew.
  std::vector<T> take()
  {
    std::vector<T> result;
    result.reserve(picked_.size());
    for (const Vertex entry : std::exchange(picked_, {})) {
      result.push_back(all_[entry]);
      places_[entry] = -1;
    }
    return result;
  }

private:
  const std::vector<T> &all_;
  std::vector<Vertex> places_;
  std::vector<Vertex> picked_;
};

} // namespace

Box HostElements::box_of(Index e) const
{
  Box box;
  for (const Vertex node : nodes_of(e)) {
    box = box + Box{nodes[node].at, nodes[node].at};
  }
  return box;
}

Point HostElements::centre_of(Index e) const
{
  const int corners = shapes()[elements[e].kind].corners;
  const Point first = nodes[nodes_of(e)[0]].at;
  Point sum;
  for (const Vertex node : nodes_of(e).first(corners)) {
    sum = sum + (nodes[node].at - first);
  }
  return first + (1.0 / corners) * sum;
}

void HostElements::read(Backend &backend, const Ranks &ranks, const Elements &others)
{
  const Index count = others.size();
  std::array facts{others.stride, others.dimension, int{others.has_quadratic}, int{!others.bound_solid.empty()}};
  facts = count > 0 ? facts : std::array<int, 4>{};
  ranks.join<int>(facts, std::ranges::max);
  form = {form.space, facts[0], facts[1], facts[2] != 0, facts[3] != 0, form.on_cells, form.lists_cells};

  const std::vector<Kind> kinds = others.kinds.read();
  const std::vector<Vertex> own_links = others.nodes.read();
  const std::vector<std::uint8_t> bounds = others.bound_solid.read();
  Buffer<Vertex> of_elements = Buffer<Vertex>::copy_of(backend, others.cells);
  if (others.of.value_of_cell != nullptr && count > 0) {
    const Buffer<Vertex> table(backend, std::ranges::max(of_elements.read()) + 1);
    backend.copy(table.data(), others.of.value_of_cell, table.size() * sizeof(Vertex));
    backend.fields().look_up(table, of_elements);
  }
  const std::vector<Vertex> own_cells = of_elements.read();
  elements.resize(count);
  links.resize(count * form.stride);
  for (Index e = 0; e < count; ++e) {
    elements[e] = {Index{ranks.own()} << 32 | e, own_cells[e], kinds[e], bounds.empty() ? std::uint8_t{0} : bounds[e]};
    for (int k = 0; k < form.stride; ++k) {
      links[e * form.stride + k] = own_links[e * others.stride + (k < others.stride ? k : 0)];
    }
  }
}

PlacedElements::PlacedElements(Backend &backend, const HostElements &from, const std::vector<Vertex> *listed)
    : shapes(backend, std::span(&rbfmap::shapes(), 1)), nodes(backend.halo().points_of(upload(backend, from.nodes)))
{
  const ElementForm &form = from.form;
  const Index count = listed != nullptr ? std::ssize(*listed) : from.size();
  std::vector<Kind> kinds(count);
  std::vector<Vertex> cells(count);
  std::vector<std::uint8_t> bounds(count);
  std::vector<Vertex> links;
  for (Vertex k = 0; k < count; ++k) {
    const Vertex e = listed != nullptr ? (*listed)[k] : k;
    kinds[k] = from.elements[e].kind;
    cells[k] = form.lists_cells ? from.elements[e].cell : e;
    bounds[k] = from.elements[e].bound_solid;
    if (listed != nullptr) {
      std::ranges::copy(from.nodes_of(e), std::back_inserter(links));
    }
  }
  elements = {{shapes.data(), nodes.view(), form.space, from.values(), form.on_cells},
              form.stride,
              form.dimension,
              form.has_quadratic,
              {backend, std::span<const Kind>(kinds)},
              {backend, std::span<const Vertex>(listed != nullptr ? links : from.links)},
              {backend, std::span<const Vertex>(cells)},
              {backend, std::span<const std::uint8_t>(bounds).first(form.has_bounds ? count : 0)}};
}

HostElements send(Communicator &ranks, const HostElements &from, const std::vector<Consignment> &to_ranks)
{
  const ElementForm &form = from.form;
  const std::size_t size = to_ranks.size();
  PerRank<Item> nodes(size);
  PerRank<HostCell> cells(size);
  PerRank<HostElement> elements(size);
  PerRank<Vertex> links(size);
  Picker pick_node(from.nodes);
  Picker pick_cell(from.cells);
  for (std::size_t rank = 0; rank < size; ++rank) {
    for (const Vertex value : to_ranks[rank].values) {
      form.on_cells ? pick_cell(value) : pick_node(value);
    }
    elements[rank].reserve(to_ranks[rank].elements.size());
    links[rank].reserve(to_ranks[rank].elements.size() * form.stride);
    for (const Vertex e : to_ranks[rank].elements) {
      HostElement &element = elements[rank].emplace_back(from.elements[e]);
      element.cell = form.lists_cells ? pick_cell(element.cell) : 0;
      std::ranges::transform(from.nodes_of(e), std::back_inserter(links[rank]), std::ref(pick_node));
    }
    nodes[rank] = pick_node.take();
    cells[rank] = pick_cell.take();
  }
  nodes = exchange(ranks, std::move(nodes));
  cells = form.lists_cells ? exchange(ranks, std::move(cells)) : std::move(cells);
  elements = exchange(ranks, std::move(elements));
  links = exchange(ranks, std::move(links));

  Vertex first_node = 0;
  Vertex first_cell = 0;
  for (std::size_t rank = 0; rank < size; ++rank) {
    std::ranges::for_each(links[rank], [&](Vertex &node) { node += first_node; });
    std::ranges::for_each(elements[rank], [&](HostElement &e) { e.cell += first_cell; });
    first_node += static_cast<Vertex>(nodes[rank].size());
    first_cell += static_cast<Vertex>(cells[rank].size());
  }
  return {form, join(std::move(nodes)), join(std::move(cells)), join(std::move(elements)), join(std::move(links))};
}

HostElements deal(Communicator &ranks, const Regions &regions, const HostElements &own, bool keeps_loose, double margin)
{
  std::vector<Consignment> to_ranks(ranks.place().size);
  for (Vertex i = 0; i < own.values() && keeps_loose; ++i) {
    to_ranks[regions.rank_of(own.value(i).at)].values.push_back(i);
  }
  std::vector<Box> of_cells(own.cells.size());
  for (Index e = 0; e < own.size() && own.form.lists_cells; ++e) {
    Box &box = of_cells[own.elements[e].cell];
    const Point value = own.cells[own.elements[e].cell].item.at;
    box = box + own.box_of(e) + (own.form.on_cells ? Box{value, value} : Box{});
  }
  for (Vertex e = 0; e < own.size(); ++e) {
    const Box box = own.form.lists_cells ? of_cells[own.elements[e].cell] : own.box_of(e);
    regions.visit(widened(box, margin * size_of(box)), [&](int rank) { to_ranks[rank].elements.push_back(e); });
  }
  return send(ranks, own, to_ranks);
}

} // namespace rbfmap
