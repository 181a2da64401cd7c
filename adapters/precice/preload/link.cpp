#include "precice/preload/link.hpp"

#include "precice/preload/halo.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace rbfmap::coupling
{
namespace
{

/// A mesh with those of its simplices that have so many corners, or with none for 0.
class CellMesh
{
public:
  CellMesh(const SolverMesh &mesh, const std::string &name, int corners)
      : bare_{mesh.coordinates, mesh.dimensions, {}, name}
  {
    constexpr std::uint8_t vtk_types[] = {0, 0, 3, 5, 10};
    if (corners > 0) {
      ids_ = mesh.distinct(corners);
      types_.assign(ids_.size() / corners, vtk_types[corners]);
      for (std::int64_t offset = 0; offset <= std::ssize(ids_); offset += corners) {
        offsets_.push_back(offset);
      }
    }
  }

  /// The cells of a scaled-consistent mapping only weigh the vertices, and need not cover them all.
  [[nodiscard]] Mesh view(bool only_weighs) const
  {
    Mesh mesh = bare_;
    if (only_weighs) {
      mesh.cells = ids_;
    } else {
      mesh.typed_cells = {types_, offsets_, ids_};
    }
    return mesh;
  }

private:
  Mesh bare_;
  std::vector<std::int64_t> ids_;
  std::vector<std::int64_t> offsets_;
  std::vector<std::uint8_t> types_;
};

} // namespace

Link::Link(const Plan &plan, const Takeover &taken, const Participant &participant, const SolverMesh &own)
    : takeover(taken), participant_(participant), own_(own), chosen_(plan.options_of(taken)), twin_{own.dimensions}
{
  for (const std::string &data : taken.data) {
    fields_[data].components =
        participant.precice.data_dimensions(participant.self, name_of(taken.twin), name_of(data));
  }
  chosen_.options.log = [this](const LogEvent &event) {
    if (event.level == LogLevel::Warning && has_twin()) {
      warn(event.message);
    }
  };
}

void Link::set_up(const Post &post, const PostsAmongRanks &among_ranks, const MachineShare &share)
{
  Options &options = chosen_.options;
  share.limit(options);
  PostedMesh received(post, own_.dimensions, alive_axes(options));
  // A rank that has failed still takes each step that the others wait for.
  std::exception_ptr failure;
  const auto attempt = [&](const auto &step) {
    try {
      failure ? void() : step();
    } catch (...) {
      failure = std::current_exception();
    }
  };
  if (participant_.size == 1 || own_.size() > 0) {
    attempt([&] { map_halo(received); });
  }
  if (participant_.size > 1 && options.method == Method::Auto) {
    const auto choose = [&](const SolverMesh &sites) {
      MethodChoice choice;
      attempt([&] { choice = choose_method(post, sites); });
      return choice;
    };
    const bool is_in_doubt = mapping_ && may_fill_volume(mapping_->report());
    const MethodChoice agreed = agree_on_method(among_ranks, participant_, is_in_doubt, own_, choose);
    if (mapping_ && agreed.method != Method::Auto && agreed.method != mapping_->report().method) {
      options.method = agreed.method;
      options.basis_function = agreed.function;
      options.polynomial = agreed.polynomial;
      attempt([&] { map_halo(received); });
    }
  }
  place_twin(received, among_ranks("contacts"));
  failure ? std::rethrow_exception(failure) : tell();
}

std::array<int, 2> Link::count_corners(const PostedMesh &received) const
{
  if (takeover.needs_cells()) {
    const int corners = own_.dimensions + (takeover.constraint == Constraint::ScaledConsistentVolume ? 1 : 0);
    return {corners, corners};
  }
  if (!takeover.wants_cells) {
    return {};
  }
  return takeover.has_received_centres() ? std::array{0, received.covering_corners()}
                                         : std::array{own_.covering_corners(), 0};
}

Mapping Link::map_between(const SolverMesh &own, const SolverMesh &twin, std::array<int, 2> corners) const
{
  const CellMesh here(own, takeover.own_mesh, corners[0]);
  const CellMesh there(twin, takeover.received_mesh, corners[1]);
  return {(takeover.is_read ? there : here).view(takeover.needs_cells()),
          (takeover.is_read ? here : there).view(takeover.needs_cells()), chosen_.options};
}

MethodChoice Link::choose_method(const Post &post, const SolverMesh &sites) const
{
  PostedMesh whole(post, own_.dimensions, alive_axes(chosen_.options));
  take_halo(whole, sites, chosen_.options, HUGE_VAL);
  const Report report = map_between(sites, whole.taken(), count_corners(whole)).report();
  return reaches_everywhere({.method = report.method})
             ? MethodChoice{report.method, report.basis_function.value_or(BasisFunction::Auto), report.polynomial}
             : MethodChoice{report.method, chosen_.options.basis_function, chosen_.options.polynomial};
}

void Link::map_halo(PostedMesh &received)
{
  const std::array<int, 2> corners = count_corners(received);
  has_cells_ = corners[0] + corners[1] > 0;
  // Each round is a set-up, so the reach grows fast. Four rounds cover a mesh of a thousand cells across.
  for (double widening = participant_.size == 1 || reaches_everywhere(chosen_.options) ? HUGE_VAL : 1;; widening *= 4) {
    take_halo(received, own_, chosen_.options, widening);
    twin_ = received.taken();
    mapping_.reset();
    mapping_ = map_between(own_, twin_, corners);
    if (static_cast<double>(twin_.size()) == received.spread().count || std::isinf(widening)) {
      return;
    }
    if (reaches_everywhere({.method = mapping_->report().method})) {
      widening = HUGE_VAL;
    } else if (!is_too_flat(twin_.spread(), received.spread(),
                            find_uncrossed_gaps(*mapping_, twin_, own_, chosen_.options))) {
      return;
    }
  }
}

void Link::tell() const
{
  const bool is_part = participant_.size > 1;
  if (participant_.rank == 0) {
    std::string details = fmt::format("{}, {}; rank 0 has no vertices", to_string(chosen_.options.method),
                                      to_string(takeover.constraint));
    if (mapping_) {
      const Report &report = mapping_->report();
      const std::optional<int> threads =
          report.executor == ExecutorKind::Cpu ? chosen_.options.n_threads : std::nullopt;
      details = fmt::format("{}{}, {}, {}{}; {} to {} vertices{}, set up in {:.3f} s", to_string(report.method),
                            has_cells_ ? " with cells" : "", to_string(report.constraint), to_string(report.executor),
                            threads ? fmt::format(" with {} thread{}", *threads, threads > 1 ? "s" : "") : "",
                            report.source_vertices, report.target_vertices, is_part ? " on rank 0" : "",
                            report.setup_seconds);
    }
    say(fmt::format("{}: {}", describe(*takeover.mapping), details));
    std::ranges::for_each(chosen_.losses, [&](const std::string &text) { warn(text); });
  }
  for (const std::string &text : mapping_ ? mapping_->report().warnings : std::vector<std::string>()) {
    // A rank's part may happen to look like its halo in another unit.
    if (!is_part || text.find("would coincide with") == text.npos) {
      warn(text);
    }
  }
}

void Link::place_twin(const PostedMesh &received, const Post &among_ranks)
{
  const std::size_t mapped = twin_.size();
  if (!takeover.is_read && participant_.size > 1) {
    for (const Point place : adopt_unreached_parts(received, among_ranks, participant_)) {
      twin_.coordinates.resize(twin_.coordinates.size() + twin_.dimensions);
      twin_.set_point(twin_.size() - 1, place);
    }
  }
  twin_ids_ = participant_.set_vertices(takeover.twin, std::exchange(twin_, {}).coordinates);
  has_twin_ = !twin_ids_.empty();
  twin_ids_.resize(mapped);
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
