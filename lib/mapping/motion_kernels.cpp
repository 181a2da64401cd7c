#include "mapping/motion_kernels.hpp"
#include "runtime/bundles.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{
namespace
{

RBFMAP_INLINE Landmark landmark_at(const Positions &of, Index i)
{
  return {0, of.scale * read_point(of.before, i, of.dimensions),
          of.scale * read_point(of.now, of.subset != nullptr ? of.subset[i] : i, of.dimensions)};
}

class Motions final : public On<MotionKernels>
{
public:
  using On::On;

  Landmark find_farthest(const Positions &positions, Point point, Point direction) override
  {
    const auto measure = [=] RBFMAP_KERNEL(Index i) {
      Landmark own = landmark_at(positions, i);
      const Point across = (own.before - point) - dot(own.before - point, direction) * direction;
      own.measure = dot(across, across);
      return own;
    };
    return parallel_reduce(exec_, "find landmarks", Range1D(positions.count).costing(6), Landmark{}, measure, Sum{});
  }

  double find_departure(const Positions &positions, const RigidMotion &motion) override
  {
    const auto measure = [=] RBFMAP_KERNEL(Index i) {
      const Landmark own = landmark_at(positions, i);
      const double square = squared_distance(motion(own.before), own.now);
      return square < infinity ? square : infinity;
    };
    return parallel_reduce(exec_, "find departure", Range1D(positions.count).costing(6), 0.0, measure, Max{});
  }

  void undo(const RigidMotion &motion, const Buffer<double> &buffer, int dimensions, double scale) override
  {
    double *points = buffer.data();
    parallel_for(exec_, "undo a motion", Range1D(buffer.size() / dimensions).costing(6), [=] RBFMAP_KERNEL(Index i) {
      const Point now = scale * read_point(points, i, dimensions);
      const Point before = (1 / scale) * (motion.from + motion.turn_back(now - motion.to));
      if (dot(before, before) < infinity) { // any other is refused as it was given
        write_point(points, i, dimensions, before);
      }
    });
  }

  void turn(const Turn &turn, FieldForm form, Index items, int components, int values, const double *input,
            double *output) override
  {
    const int width = components * values;
    for_each_value(exec_, "turn with the meshes", Range1D(items).costing(5), width, [=] RBFMAP_KERNEL(Index i, int k) {
      double sum = 0;
      for (int from = 0; from < components; ++from) {
        sum += turn.share(form, k / values, from) * input[i * width + from * values + k % values];
      }
      output[i * width + k] = sum;
    });
  }

  bool are_equal(const std::byte *first, const std::byte *second, Index bytes) override
  {
    constexpr Index word = sizeof(std::uint64_t);
    const auto differs = [=] RBFMAP_KERNEL(Index i) {
      const Index words = bytes / word;
      const auto *a = reinterpret_cast<const std::uint64_t *>(first);
      const auto *b = reinterpret_cast<const std::uint64_t *>(second);
      return (i < words ? a[i] != b[i] : first[i + words * (word - 1)] != second[i + words * (word - 1)]) ? 1 : 0;
    };
    return parallel_reduce(exec_, "compare cells", Range1D(bytes / word + bytes % word), 0, differs, Max{}) == 0;
  }
};

} // namespace

RBFMAP_PROVIDE(motions, Motions)

} // namespace rbfmap::kernels
