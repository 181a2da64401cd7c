#include "precice/preload/link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rbfmap::coupling
{
namespace
{

/// The distance from each vertex of `from` to the nearest of `to`, along the axes that `like` leaves alive.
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
  // So many vertices from all over the mesh keep the slopes by which fields cross a gap.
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

} // namespace

Link::Link(const Plan &plan, const Takeover &taken, const Participant &participant, const SolverMesh &own)
    : takeover(taken), participant_(participant), own_(own), chosen_(plan.options_of(taken))
{
  if (participant.size > 1 && taken.constraint != (taken.is_read ? Constraint::Consistent : Constraint::Conservative)) {
    throw std::runtime_error(fmt::format("{}: preCICE lets a parallel participant only read consistently and write "
                                         "conservatively. Move this mapping to {}, or run on one rank.",
                                         plan.configuration.place_of(*taken.mapping->element), taken.provider));
  }
  for (const std::string &data : taken.data) {
    fields_[data].components =
        participant.precice.data_dimensions(participant.self, name_of(taken.twin), name_of(data));
  }
}

void Link::place_twin(const std::vector<SolverMesh> &parts)
{
  twin_ = {own_.dimensions};
  for (const SolverMesh &part : parts) {
    twin_.append(part);
  }
  if (participant_.size > 1) {
    twin_ = {own_.dimensions, own_.size() > 0 ? narrow(own_, twin_, chosen_.options) : std::vector<double>()};
  }
  twin_ids_ = participant_.set_vertices(takeover.twin, twin_.coordinates);
}

void Link::set_up()
{
  const SolverMesh twin = std::move(twin_);
  const bool is_part = participant_.size > 1;
  if (is_part && own_.size() == 0) {
    if (participant_.rank == 0) {
      say(fmt::format("{}: {}, {}; rank 0 has no vertices", describe(*takeover.mapping),
                      to_string(chosen_.options.method), to_string(takeover.constraint)));
    }
    return;
  }
  std::array<std::vector<std::int64_t>, 2> cells;
  if (takeover.needs_cells()) {
    const int corners = own_.dimensions + (takeover.constraint == Constraint::ScaledConsistentVolume ? 1 : 0);
    cells = {own_.distinct(corners), twin.distinct(corners)};
  }
  const Mesh here{own_.coordinates, own_.dimensions, cells[0], takeover.own_mesh};
  const Mesh there{twin.coordinates, twin.dimensions, cells[1], takeover.received_mesh};
  std::vector<std::string> warnings = participant_.rank == 0 ? chosen_.losses : std::vector<std::string>();
  chosen_.options.log = [this](const LogEvent &event) {
    if (event.level == LogLevel::Warning && mapping_) {
      warn(event.message);
    }
  };
  const Report &report =
      mapping_.emplace(takeover.is_read ? there : here, takeover.is_read ? here : there, chosen_.options).report();
  if (participant_.rank == 0) {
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
                  participant_.size > 1 ? fmt::format(", rank {}", participant_.rank) : "", message));
}

bool Link::carries(std::string_view mesh, std::string_view data) const
{
  return mesh == takeover.own_mesh && fields_.contains(data);
}

void Link::write(const std::string &data, std::span<const int> ids, std::span<const double> values)
{
  Field &field = fields_.at(data);
  field.values.resize(own_.size() * field.components);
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
      field.values.resize(own_.size() * field.components);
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
    field.values.resize(own_.size() * field.components);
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
