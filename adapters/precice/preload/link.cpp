#include "precice/preload/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

namespace rbfmap::coupling
{
namespace
{

/// From each of some points to the nearest of others.
std::vector<double> find_distances(const Mesh &from, const Mesh &to, const Options &like)
{
  const Options options{
      .method = Method::NearestNeighbor, .dead_axes = like.dead_axes, .executor = ExecutorKind::Cpu, .n_threads = 1};
  const std::vector<double> feet = Mapping(to, from, options).map(to.coordinates, to.dimensions);
  std::vector<double> distances(feet.size() / to.dimensions);
  for (std::size_t k = 0; k < feet.size(); ++k) {
    double &distance = distances[k / to.dimensions];
    distance = like.dead_axes[k % to.dimensions] ? distance : std::hypot(distance, feet[k] - from.coordinates[k]);
  }
  return distances;
}

/// The vertices of the received mesh that a rank's local method may use.
std::vector<double> narrow(const SolverMesh &own, const SolverMesh &received, const Options &options)
{
  // A margin of this many vertices is some twenty cells wide around a part of as many, and four around 100,000.
  constexpr std::size_t least_margin = 5000;
  // These, from all over the mesh, keep the slopes by which fields cross a gap.
  constexpr std::size_t landmarks = 256;
  const Mesh part{own.coordinates, own.dimensions};
  const Mesh whole{received.coordinates, received.dimensions};
  if (received.size() <= least_margin || options.method == Method::GlobalDirect ||
      options.method == Method::GlobalIterative || options.source_scale != options.target_scale) {
    return received.coordinates;
  }
  // Between the rows of stretched cells, the gap is half a row. Two more rows are taken on each side.
  const double reach = 5 * std::ranges::max(find_distances(part, whole, options));
  const std::vector<double> distances = find_distances(whole, part, options);
  const std::size_t near = std::ranges::count_if(distances, [&](double distance) { return distance <= reach; });
  std::vector<double> sorted = distances;
  const auto last =
      sorted.begin() + static_cast<std::ptrdiff_t>(std::min(near + near / 2 + least_margin, sorted.size() - 1));
  std::ranges::nth_element(sorted, last);
  std::vector<double> chosen;
  for (std::size_t k = 0; k < distances.size(); ++k) {
    if (distances[k] <= *last || k % (distances.size() / landmarks | 1) == 0) {
      std::ranges::copy(whole.coordinates.subspan(k * own.dimensions, own.dimensions), std::back_inserter(chosen));
    }
  }
  return chosen;
}

std::optional<std::string> options_file()
{
  const char *path = std::getenv(options_variable);
  return path != nullptr ? std::optional<std::string>(path) : std::nullopt;
}

} // namespace

Link::Link(const Plan &plan, const Takeover &taken, const Identity &identity, const Participant &participant)
    : takeover(taken), identity_(identity), participant_(participant),
      options_(plan.options_of(taken, options_file(), losses_))
{
  if (identity.size > 1 && taken.constraint != (taken.is_read ? Constraint::Consistent : Constraint::Conservative)) {
    throw std::runtime_error(fmt::format("{}: preCICE lets a parallel participant only read consistently and write "
                                         "conservatively. Move this mapping to {}, or run on one rank.",
                                         plan.configuration.place_of(*taken.mapping->element), taken.provider));
  }
  for (const std::string &data : taken.data) {
    fields_[data].components =
        participant.precice.data_dimensions(participant.self, name_of(taken.twin), name_of(data));
  }
}

SolverMesh Link::place_twin(const SolverMesh &own, SolverMesh received)
{
  if (identity_.size > 1) {
    received = {own.dimensions, own.size() > 0 ? narrow(own, received, options_) : std::vector<double>()};
  }
  twin_ids_ = participant_.set_vertices(takeover.twin, received.coordinates);
  return received;
}

void Link::set_up(const SolverMesh &own, const SolverMesh &twin)
{
  vertices_ = own.size();
  const bool is_part = identity_.size > 1;
  if (is_part && vertices_ == 0) {
    if (identity_.rank == 0) {
      say(fmt::format("{}: {}, {}; rank 0 has no vertices", describe(*takeover.mapping), to_string(options_.method),
                      to_string(takeover.constraint)));
    }
    return;
  }
  std::array<std::vector<std::int64_t>, 2> cells;
  if (takeover.needs_cells()) {
    const int corners = own.dimensions + (takeover.constraint == Constraint::ScaledConsistentVolume ? 1 : 0);
    cells = {own.distinct(corners), twin.distinct(corners)};
  }
  const Mesh here{own.coordinates, own.dimensions, cells[0], takeover.own_mesh};
  const Mesh there{twin.coordinates, twin.dimensions, cells[1], takeover.received_mesh};
  std::vector<std::string> warnings = identity_.rank == 0 ? losses_ : std::vector<std::string>();
  options_.log = [this](const LogEvent &event) {
    if (event.level == LogLevel::Warning && mapping_) {
      warn(event.message);
    }
  };
  const Report &report =
      mapping_.emplace(takeover.is_read ? there : here, takeover.is_read ? here : there, options_).report();
  if (identity_.rank == 0) {
    say(fmt::format("{}: {}, {}, {}; {} to {} vertices{}, set up in {:.3f} s", describe(*takeover.mapping),
                    to_string(report.method), to_string(report.constraint), to_string(report.executor),
                    report.source_vertices, report.target_vertices, is_part ? " on rank 0" : "", report.setup_seconds));
  }
  // A rank's part may happen to look like the whole in another unit.
  std::ranges::copy_if(report.warnings, std::back_inserter(warnings), [&](const std::string &text) {
    return !is_part || !text.ends_with("Give both the same unit.");
  });
  for (const std::string &text : warnings) {
    warn(text);
  }
}

void Link::warn(std::string_view message) const
{
  say(fmt::format("warning: {}{}: {}", describe(*takeover.mapping),
                  identity_.size > 1 ? fmt::format(", rank {}", identity_.rank) : "", message));
}

bool Link::carries(std::string_view mesh, std::string_view data) const
{
  return mesh == takeover.own_mesh && fields_.contains(data);
}

void Link::write(const std::string &data, std::span<const int> ids, std::span<const double> values,
                 std::size_t vertices)
{
  Field &field = fields_.at(data);
  field.values.resize(vertices * field.components);
  field.time = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    field.values[static_cast<std::size_t>(ids[k / field.components]) * field.components + k % field.components] =
        values[k];
  }
}

void Link::flush()
{
  // In preCICE, what is not written in a step is 0.
  for (auto &[data, field] : fields_) {
    if (!takeover.is_read && std::exchange(field.time, std::nullopt) && mapping_) {
      field.values.resize(vertices_ * field.components);
      on_twin_.resize(twin_ids_.size() * field.components);
      mapping_->map(field.values, on_twin_, field.components);
      std::ranges::fill(field.values, 0);
      participant_.precice.write(participant_.self, name_of(takeover.twin), name_of(data),
                                 {twin_ids_.data(), twin_ids_.size()}, {on_twin_.data(), on_twin_.size()});
    }
  }
}

const std::vector<double> &Link::read(const std::string &data, double time)
{
  Field &field = fields_.at(data);
  if (field.time != time) {
    field.time.reset();
    on_twin_.resize(twin_ids_.size() * field.components);
    participant_.precice.read(participant_.self, name_of(takeover.twin), name_of(data),
                              {twin_ids_.data(), twin_ids_.size()}, time, {on_twin_.data(), on_twin_.size()});
    field.values.resize(vertices_ * field.components);
    if (mapping_) {
      mapping_->map(on_twin_, field.values, field.components);
    }
    field.time = time;
  }
  return field.values;
}

void Link::forget()
{
  for (auto &[data, field] : fields_) {
    field.time.reset();
  }
}

} // namespace rbfmap::coupling
