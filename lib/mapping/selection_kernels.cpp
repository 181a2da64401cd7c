#include "mapping/selection_kernels.hpp"
#include "cells/element.hpp"
#include "runtime/select.hpp"

namespace rbfmap::kernels
{
namespace
{

constexpr Vertex last_group = 1 << (group_count - 1);

class Selections final : public On<SelectionKernels>
{
public:
  using On::On;

  Buffer<Vertex> find_sides(const Elements &surface, double sign, bool are_sites) override
  {
    // The largest cosine between each direction and a face around the value, in steps that round-off does not cross.
    constexpr double steps = 1000;
    const ElementsView mesh = surface.view();
    const auto buffer = Buffer<Vertex>::zeros(backend_, 6 * mesh.values);
    Vertex *cosines = buffer.data();
    parallel_for(exec_, "face directions", Range1D(surface.size()).costing(200), [=] RBFMAP_KERNEL(Index e) {
      const Shape &shape = mesh.shape(e);
      const Point normal =
          sign * unit_vector(normal_of(Element(mesh, e).frame(shape.centre).extent(shape.dimension), shape.dimension));
      for (int k = 0; k < shape.nodes; ++k) {
        for (int axis = 0; axis < 3; ++axis) {
          atomic_max(cosines + 6 * Index{mesh.value(e, k)} + 2 * axis + (along(normal, axis) > 0 ? 1 : 0),
                     static_cast<Vertex>(std::lround(steps * std::fabs(along(normal, axis)))));
        }
      }
    });
    Buffer<Vertex> result(backend_, mesh.values);
    Vertex *groups = result.data();
    parallel_for(exec_, "find sides", Range1D(mesh.values).costing(10), [=] RBFMAP_KERNEL(Index i) {
      int best = 0;
      Vertex faced = last_group;
      for (int k = 0; k < 6; ++k) {
        best = cosines[6 * i + k] > cosines[6 * i + best] ? k : best;
        // A site faces its axis within 55 degrees, and a centre within 84. So a tilted wall's two sides never meet.
        faced |= cosines[6 * i + k] > 0.1 * steps ? 1 << k : 0;
      }
      groups[i] = !are_sites ? faced : cosines[6 * i + best] > 0 ? 1 << best : last_group;
    });
    return result;
  }

  Buffer<Vertex> join_all(Index count) override
  {
    Buffer<Vertex> result(backend_, count);
    Vertex *groups = result.data();
    parallel_for(exec_, "join all", Range1D(count), [=] RBFMAP_KERNEL(Index i) { groups[i] = last_group; });
    return result;
  }

  void mark_near(const double *points, const double *others, int dimensions, std::array<bool, 3> dead, double distance,
                 const Buffer<Vertex> &near) override
  {
    const Point alive{dead[0] ? 0.0 : 1.0, dead[1] ? 0.0 : 1.0, dead[2] ? 0.0 : 1.0};
    Vertex *marks = near.data();
    parallel_for(exec_, "mark near points", Range1D(near.size()).costing(5), [=] RBFMAP_KERNEL(Index i) {
      marks[i] |=
          length(times(alive, read_point(points, i, dimensions) - read_point(others, i, dimensions))) <= distance ? 1
                                                                                                                  : 0;
    });
  }

  Index keep_near(const Buffer<Vertex> &near, const Buffer<Vertex> &groups) override
  {
    const Vertex *marks = near.data();
    Vertex *bits = groups.data();
    const auto keep = [=] RBFMAP_KERNEL(Index i) {
      bits[i] *= marks[i];
      return Index{1 - marks[i]};
    };
    return parallel_reduce(exec_, "keep near", Range1D(near.size()), Index{0}, keep, Sum{});
  }

  Buffer<Vertex> list_group(const Buffer<Vertex> &groups, int group, int copies) override
  {
    const Vertex *bits = groups.data();
    return select(backend_, exec_, groups.size() * copies,
                  [=] RBFMAP_KERNEL(Index i) { return bits[i / copies] >> group & 1; });
  }

  Buffer<double> find_reached(const Buffer<Vertex> &groups) override
  {
    Buffer<double> result(backend_, groups.size());
    const Vertex *bits = groups.data();
    double *reached = result.data();
    parallel_for(exec_, "find grouped", Range1D(groups.size()),
                 [=] RBFMAP_KERNEL(Index i) { reached[i] = bits[i] != 0 ? 1 : 0; });
    return result;
  }

  Buffer<double> list_loads(const double *points, Index count, int dimensions, const double *reached) override
  {
    Buffer<double> result(backend_, 6 * count);
    const MutablePoints weights{result.data(), count, count};
    const MutablePoints moments{result.data() + 3 * count, count, count};
    parallel_for(exec_, "list loads", Range1D(count).costing(5), [=] RBFMAP_KERNEL(Index i) {
      weights.set(i, {1, reached != nullptr ? 1 - reached[i] : 0});
      moments.set(i, read_point(points, i, dimensions));
    });
    return result;
  }
};

} // namespace

std::shared_ptr<SelectionKernels> make_selections(Backend &backend, const Executor &exec)
{
  return std::make_shared<Selections>(backend, exec);
}

} // namespace rbfmap::kernels
