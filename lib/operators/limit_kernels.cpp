#include "operators/limit_kernels.hpp"
#include "runtime/kernels.hpp"

namespace rbfmap::kernels
{
namespace
{

/// Judges what runs have found: for each component, the largest value, negated value and distance from a centre's mean.
struct JudgeMerged {
  const double *found;
  int runs;
  int components;
  FaultSink sink;

  RBFMAP_KERNEL void operator()(Team &team) const
  {
    double range = 0;
    double magnitude = 0;
    double difference = 0;
    for (int c = 0; c < components; ++c) {
      const auto largest = [&](int k) {
        return team.largest(runs, [&](int run) { return found[(3 * Index{c} + k) * runs + run]; });
      };
      const double high = largest(0);
      const double low = -largest(1);
      range = max(range, high - low);
      magnitude = max(magnitude, max(high, -low));
      difference = max(difference, 2 * largest(2));
    }
    // A constant that was stored in single precision has a range too.
    if (team.rank() == 0 && difference > max(0.1 * range, 1e-5 * magnitude)) {
      raise(sink, 0, 0);
    }
  }
};

class Limits final : public On<LimitKernels>
{
public:
  using On::On;

  void clip(const Limited &limited, double *terms) override
  {
    parallel_for(exec_, "clip", Range1D(limited.count * limited.components).costing(2), [=] RBFMAP_KERNEL(Index i) {
      const double value = limited.field[i];
      const bool is_reached = limited.is_reached(i);
      const double left = is_reached ? clamp(value, limited.lower(i), limited.upper(i)) : value;
      limited.field[i] = left;
      if (terms != nullptr) {
        // Nothing is cut off at an open end, so no room is needed towards it.
        const auto room = [&](double size) { return is_reached && size < infinity ? size : 0; };
        terms[Count * i + Cut] = value - left;
        terms[Count * i + Below] = room(left - limited.lower(i));
        terms[Count * i + Above] = room(limited.upper(i) - left);
        terms[Count * i + Left] = left;
        terms[Count * i + One] = is_reached ? 1 : 0;
      }
    });
  }

  void restore(const Limited &limited, const Integral *integrals, FaultSink sink) override
  {
    parallel_for(
        exec_, "restore totals", Range1D(limited.count * limited.components).costing(4), [=] RBFMAP_KERNEL(Index i) {
          const Integral *sums = integrals + Count * (i % limited.components);
          const double cut = sums[Cut].value;
          const double room = max(sums[cut > 0 ? Above : Below].value, 0.0);
          const double bound = cut > 0 ? limited.upper(i) : limited.lower(i);
          double &value = limited.field[i];
          if (cut != 0 && limited.is_reached(i) && std::fabs(bound) < infinity) {
            value = std::fabs(cut) < room
                        ? clamp(value + std::fabs(cut) / room * (bound - value), limited.lower(i), limited.upper(i))
                        : bound + (cut - std::copysign(room, cut)) / sums[One].value;
          }
          if (i < limited.components && std::fabs(cut) - room > 1e-10 * (sums[Left].magnitude + sums[Cut].magnitude)) {
            raise(sink, 0, static_cast<int>(i));
          }
        });
  }

  void fill(const Buffer<double> &flags, double value, int components, const Vertex *items, double *field,
            const Fault *input_fault) override
  {
    const double *reached = flags.data();
    parallel_for(exec_, "fill", Range2D(components, flags.size()), [=] RBFMAP_KERNEL(Index c, Index i) {
      if (reached[i] == 0 && (input_fault == nullptr || *input_fault == 0)) {
        field[(items != nullptr ? items[i] : i) * components + c] = value;
      }
    });
  }

  void blend(Trust trust, const double *other, double *field) override
  {
    parallel_for(exec_, "blend", Range2D(trust.components, trust.count).costing(2),
                 [=] RBFMAP_KERNEL(Index c, Index item) {
                   const Index i = item * trust.components + c;
                   const double share = (trust.of_items != nullptr ? trust.of_items[item] : 1) *
                                        (trust.doubts != nullptr ? 1 - trust.doubts[i] : 1);
                   const double low = other != nullptr ? other[i] : 0;
                   field[i] = share == 1 ? field[i] : low + share * (field[i] - low);
                 });
  }

  void compare_merged(const Buffer<Vertex> &centre_of, const double *at_vertices, const double *at_centres,
                      int components, Buffer<double> &workspace, FaultSink sink) override
  {
    // A GPU's threads take turns, and a CPU's read in order.
    const Index count = centre_of.size();
    const Index runs = min<Index>(divide_up<Index>(count, 64), 128 * exec_.lanes());
    const Index length = divide_up(count, runs);
    const Index step = exec_.lanes() > 1 ? runs : 1;
    const Vertex *centres = centre_of.data();
    double *found = workspace.reserve(backend_, 3 * runs * components);
    parallel_for(exec_, "compare merged", Range2D(runs, components).costing(2 * length),
                 [=] RBFMAP_KERNEL(Index run, Index c) {
                   Point largest{-infinity, -infinity, 0};
                   for (Index k = 0; k < length; ++k) {
                     const Index i = min((step > 1 ? run : run * length) + k * step, count - 1);
                     const double value = at_vertices[i * components + c];
                     largest = {max(largest.x, value), max(largest.y, -value),
                                max(largest.z, std::fabs(value - at_centres[Index{centres[i]} * components + c]))};
                   }
                   for (int k = 0; k < 3; ++k) {
                     found[(3 * c + k) * runs + run] = along(largest, k);
                   }
                 });
    parallel_for(exec_, "judge merged", TeamRange{1, {}, 32, runs},
                 JudgeMerged{found, static_cast<int>(runs), components, sink});
  }
};

} // namespace

RBFMAP_PROVIDE(limits, Limits)

} // namespace rbfmap::kernels
