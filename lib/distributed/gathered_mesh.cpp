#include "distributed/gathered_mesh.hpp"

#include "base/failure.hpp"

#include <algorithm>

namespace rbfmap
{
namespace
{

template <class T>
PerRank<T> send_to_first(Communicator &ranks, std::vector<T> own)
{
  PerRank<T> lists(ranks.place().size);
  lists[0] = std::move(own);
  return exchange(ranks, std::move(lists));
}

/// A rank's cells that take part, with its nodes' numbers.
MeshCopy read_part(Backend &backend, const Side &side)
{
  MeshCopy part;
  const CellMesh *cells = side.cells();
  if (cells == nullptr) {
    part.coordinates.resize(side.size() * side.dimensions());
    backend.download(part.coordinates.data(), side.coordinates(), part.coordinates.size() * sizeof(double));
    return part;
  }
  const std::vector<double> by_axis = cells->nodes().read();
  const Index nodes = cells->nodes().size();
  for (Index i = 0; i < nodes * side.dimensions(); ++i) {
    part.coordinates.push_back(by_axis[i % side.dimensions() * nodes + i / side.dimensions()]);
  }
  const std::vector<std::uint8_t> types = cells->stored()->types.read();
  const std::vector<std::int64_t> offsets = cells->stored()->offsets.read();
  const std::vector<std::int64_t> connectivity = cells->stored()->connectivity.read();
  const std::vector<Vertex> node_of = cells->node_of_vertex().read();
  for (const Vertex cell : cells->list_taking_part().read()) {
    for (Index k = offsets[cell]; k < offsets[cell + 1]; ++k) {
      part.connectivity.push_back(node_of.empty() ? connectivity[k] : node_of[connectivity[k]]);
    }
    part.cell_types.push_back(types[cell]);
    part.cell_offsets.push_back(std::ssize(part.connectivity));
  }
  return part;
}

/// For each node, the first that it is welded to.
std::vector<Vertex> weld(const Items &nodes)
{
  std::vector<Vertex> order(nodes.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<Vertex> first = order;
  const auto place = [&](Vertex i) { return std::tuple(nodes[i].at.x, nodes[i].at.y, nodes[i].at.z); };
  std::ranges::stable_sort(order, {}, place);
  for (auto begin = order.begin(); begin != order.end();) {
    const auto end = std::find_if(begin, order.end(), [&](Vertex i) { return place(i) != place(*begin); });
    if (std::adjacent_find(begin, end, [&](Vertex a, Vertex b) { return nodes[a].rank == nodes[b].rank; }) == end) {
      std::for_each(begin, end, [&](Vertex i) { first[i] = *begin; });
    }
    begin = end;
  }
  return first;
}

} // namespace

GatheredMesh::GatheredMesh(Backend &backend, const Options &options, const Side &own, bool welds) : backend_(backend)
{
  Communicator &ranks = *options.communicator;
  const int dimensions = own.dimensions();
  MeshCopy part = read_part(backend, own);
  const PerRank<double> coordinates = send_to_first(ranks, std::move(part.coordinates));
  const PerRank<std::uint8_t> types = send_to_first(ranks, std::move(part.cell_types));
  const PerRank<std::int64_t> ends = send_to_first(ranks, std::move(part.cell_offsets));
  const PerRank<std::int64_t> connectivity = send_to_first(ranks, std::move(part.connectivity));
  const bool on_cells = sum_over(ranks, own.on_cells() ? 1 : 0) > 0;
  if (on_cells && !own.on_cells() && own.size() > 0) {
    fail(ErrorCode::InvalidInput, "The {} has its values on cells on some ranks only. Choose the same on all.",
         own.label());
  }

  Items nodes;
  Items cells;
  MeshCopy mesh{.dimensions = dimensions, .cell_offsets = {0}, .on_cells = on_cells};
  for (int rank = 0; rank < std::ssize(types); ++rank) {
    for (Vertex cell = 0; cell < std::ssize(types[rank]); ++cell) {
      cells.push_back({{}, rank, cell});
      mesh.cell_types.push_back(types[rank][cell]);
      mesh.cell_offsets.push_back(std::ssize(mesh.connectivity) + ends[rank][cell]);
    }
    for (const std::int64_t node : connectivity[rank]) {
      mesh.connectivity.push_back(std::ssize(nodes) + node);
    }
    for (Vertex node = 0; node < std::ssize(coordinates[rank]) / dimensions; ++node) {
      nodes.push_back({read_point(coordinates[rank].data(), node, dimensions), rank, node});
    }
  }
  std::vector<Vertex> numbers = welds ? weld(nodes) : std::vector<Vertex>(nodes.size(), -1);
  for (Vertex i = 0; i < std::ssize(nodes); ++i) {
    const bool is_new = numbers[i] < 0 || numbers[i] == i;
    numbers[i] = is_new ? static_cast<Vertex>(std::ssize(mesh.coordinates) / dimensions) : numbers[numbers[i]];
    for (int axis = 0; axis < dimensions && is_new; ++axis) {
      mesh.coordinates.push_back(along(nodes[i].at, axis));
    }
  }
  for (std::int64_t &node : mesh.connectivity) {
    node = numbers[node];
  }
  if (on_cells) {
    numbers.resize(cells.size());
    std::iota(numbers.begin(), numbers.end(), 0);
  }
  route_.emplace(backend, ranks, own.size(), upload(backend, on_cells ? cells : nodes));
  if (ranks.place().rank == 0) {
    whole_ = std::make_unique<Side>(backend, mesh.view(), options, 1, own.label() + " (all ranks' parts in a row)");
    value_of_item_ = {backend, std::span<const Vertex>(numbers)};
    items_ = backend.fields().group(value_of_item_, whole_->size());
  }
}

const double *GatheredMesh::fetch(const double *field, int components, bool adds_up)
{
  const double *items = route_->fetch(field, components);
  if (whole_) {
    FieldKernels &fields = backend_.fields();
    adds_up ? fields.sum(items_, items, values(components), components)
            : fields.average(items_, items, values(components), components);
  }
  return values_.data();
}

void GatheredMesh::send_back(double *field, int components, bool shares)
{
  double *items = route_->values(components);
  if (whole_) {
    FieldKernels &fields = backend_.fields();
    shares ? fields.share(items_, value_of_item_, values_.data(), items, components)
           : fields.gather(value_of_item_, values_.data(), items, components);
  }
  route_->send_back(field, components);
}

} // namespace rbfmap
