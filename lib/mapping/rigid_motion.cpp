#include "mapping/rigid_motion.hpp"

#include <limits>

namespace rbfmap
{
namespace
{

/// Of the largest coordinate. A solver's turn and the fit each leave a few roundings, and steps add theirs up.
constexpr double usual_drift = 256 * std::numeric_limits<double>::epsilon();

/// Right-handed, with the first axis along an edge, and the second towards another as far as that is told.
std::array<Point, 3> frame_of(Point edge, Point other, int dimensions)
{
  const Point first = dot(edge, edge) > 0 ? unit_vector(edge) : Point{1, 0, 0};
  const auto across = [&](Point v) { return unit_vector(v - dot(v, first) * first); };
  Point second = dimensions == 2 ? Point{-first.y, first.x} : across(across(other));
  if (dot(second, second) == 0) {
    second = across(std::fabs(first.x) < 0.5 ? Point{1, 0, 0} : Point{0, 1, 0});
  }
  return {first, second, cross(first, second)};
}

Turn turn_of(const RigidMotion &motion, bool is_back)
{
  Turn turn{{}, 1};
  for (int k = 0; k < 9; ++k) {
    turn.entries[k] = is_back ? along(motion.rows[k % 3], k / 3) : along(motion.rows[k / 3], k % 3);
  }
  return turn;
}

/// Forces and motions turn, and other fields do not.
FieldForm form_in_motion(const Plan &plan, const Options &options, int dimensions, int components)
{
  if (plan.components && components > 1) {
    return {FieldForm::Motion, dimensions};
  }
  const bool are_forces = plan.gives_loads_on_target && options.constraint != Constraint::PressureLoads;
  return {are_forces && (components == dimensions || components == 3) ? FieldForm::Vector : FieldForm::Scalars};
}

/// Turns each item of a field, with the meshes or back.
class TurnOfField final : public Operator
{
public:
  using Form = std::function<FieldForm(int components)>;

  /// A component consists of so many values.
  TurnOfField(Backend &backend, OperatorShape own_shape, const RigidMotion &motion, bool is_back, Form form,
              int values = 1)
      : Operator(backend, own_shape), motion_(motion), is_back_(is_back), form_(std::move(form)), values_(values)
  {
  }

  void apply(const double *input, double *output, int components) override
  {
    turn(is_back_, input, output, components);
  }

  void apply_transposed(const double *input, double *output, int components) override
  {
    turn(!is_back_, input, output, components);
  }

  Entries list_entries() override
  {
    const int width = shape.inputs;
    const Turn turn = turn_of(motion_, is_back_);
    Entries entries;
    for (Index first = 0; first < shape.rows * width; first += width) {
      for (int k = 0; k < width * width; ++k) {
        if (const double share = turn.share(form_(width), k / width, k % width); share != 0) {
          entries.push_back({first + k / width, first + k % width, share});
        }
      }
    }
    return entries;
  }

private:
  void turn(bool is_back, const double *input, double *output, int components)
  {
    const FieldForm form = form_(components / values_);
    if (form.kind == FieldForm::Scalars) {
      return backend_.copy(output, input, shape.rows * components * sizeof(double));
    }
    const int width = form.kind == FieldForm::Vector ? min(form.width, components) : components / values_;
    backend_.motions().turn(turn_of(motion_, is_back), form, shape.rows * components / (width * values_), width,
                            values_, input, output);
  }

  const RigidMotion &motion_;
  bool is_back_;
  Form form_;
  int values_;
};

} // namespace

std::optional<RigidMotion> find_rigid_motion(Backend &backend, const Ranks &ranks, std::span<const Positions> meshes)
{
  // Three vertices that lie far apart fix the motion to round-off, however slender the body is.
  const auto farthest = [&](Point point, Point direction) {
    Landmark found;
    for (const Positions &mesh : meshes) {
      found = found + backend.motions().find_farthest(mesh, point, direction);
    }
    return ranks.sum(found);
  };
  const int dimensions = meshes[0].dimensions;
  const Landmark first = farthest({}, {});
  const Landmark second = farthest(first.before, {});
  const Landmark third = dimensions == 3 ? farthest(first.before, unit_vector(second.before - first.before)) : first;
  const std::array before = frame_of(second.before - first.before, third.before - first.before, dimensions);
  const std::array now = frame_of(second.now - first.now, third.now - first.now, dimensions);
  RigidMotion motion{first.before, first.now};
  for (int k = 0; k < 3; ++k) {
    for (int j = 0; j < 3; ++j) { // as a change of the identity, which meshes at rest get exactly
      motion.rows[k] = motion.rows[k] + along(now[j] - before[j], k) * before[j];
    }
  }

  double square = 0;
  for (const Positions &mesh : meshes) {
    square = max(square, backend.motions().find_departure(mesh, motion));
  }
  // Where the coordinates have grown so much that their rounding blurs the body, it is another body.
  const double largest = max(length(first.before), min(length(first.now), 1e3 * std::sqrt(max(second.measure, 0.0))));
  return std::sqrt(ranks.largest(square)) <= usual_drift * largest ? std::optional(motion) : std::nullopt;
}

MovedMapping::MovedMapping(const Options &options, const Built &built, int dimensions)
    : map(built.map), options_(options), built_(built), dimensions_(dimensions)
{
  // A map that treats all components alike commutes with the turn, but its moments are those of the old places.
  if (built.plan.components || (built.plan.reports_totals && built.plan.gives_loads_on_target)) {
    const auto [rows, columns, inputs, outputs] = map->shape;
    const auto form = [this](int components) { return form_in_motion(built_.plan, options_, dimensions_, components); };
    Backend &backend = map->backend();
    map = product(
        std::make_shared<TurnOfField>(backend, OperatorShape{rows, rows, outputs, outputs}, motion, false, form), map,
        std::make_shared<TurnOfField>(backend, OperatorShape{columns, columns, inputs, inputs}, motion, true, form));
  }
}

OperatorPtr MovedMapping::turn_gradient(OperatorPtr gradient) const
{
  Backend &backend = gradient->backend();
  const auto [rows, columns, inputs, outputs] = gradient->shape;
  const OperatorShape of_slopes{rows, rows, outputs, outputs};
  const auto as = [this](FieldForm::Kind kind) { return [kind, this](int) { return FieldForm{kind, dimensions_}; }; };
  gradient = product(std::make_shared<TurnOfField>(backend, of_slopes, motion, false, as(FieldForm::Vector)), gradient);
  if (!built_.plan.components) {
    return gradient;
  }
  return product(std::make_shared<TurnOfField>(backend, of_slopes, motion, false, as(FieldForm::Motion), dimensions_),
                 gradient,
                 std::make_shared<TurnOfField>(backend, OperatorShape{columns, columns, inputs, inputs}, motion, true,
                                               as(FieldForm::Motion)));
}

void MovedMapping::turn_totals(Report &report) const
{
  using Values = std::optional<std::vector<double>>;
  const Turn turn = turn_of(motion, false);
  for (Values *total : {&report.source_total, &report.target_total, &report.lost_total}) {
    const int count = *total && map != built_.map ? static_cast<int>((*total)->size()) : 0;
    const FieldForm form = form_in_motion(built_.plan, options_, dimensions_, count);
    if (count > 0 && form.kind != FieldForm::Scalars) {
      std::array<double, 6> turned{};
      for (int k = 0; k < count * count; ++k) {
        turned[k / count] += turn.share(form, k / count, k % count) * (**total)[k % count];
      }
      std::copy_n(turned.begin(), count, (*total)->begin());
    }
  }
  const Point shift = (1 / options_.target_scale) * motion({});
  const auto move = [&](Values &moment, const Values &force) {
    if (moment && force) {
      const bool is_plane = moment->size() == 1;
      const Point about = motion.turn(is_plane ? Point{0, 0, (*moment)[0]} : read_point(moment->data(), 0, 3)) +
                          cross(shift, read_point(force->data(), 0, is_plane ? 2 : 3));
      is_plane ? void((*moment)[0] = about.z) : write_point(moment->data(), 0, 3, about);
    }
  };
  move(report.source_moment, report.source_total);
  move(report.target_moment, report.target_total);
}

} // namespace rbfmap
