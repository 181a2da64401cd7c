#include "mapping/groups.hpp"

namespace rbfmap
{
namespace
{

/// Adds the figures of one group, which the report has now, to those of the groups before.
void absorb(Report &report, const Report &before)
{
  report.merged_vertices += before.merged_vertices;
  for (const auto count : {&Report::clusters, &Report::rough_clusters, &Report::widened_clusters}) {
    report.*count = before.*count ? *(before.*count) + (report.*count).value_or(0) : report.*count;
  }
  for (const auto worst :
       {&Report::amplification, &Report::noise_gain, &Report::largest_gap, &Report::rms_gap, &Report::condition}) {
    report.*worst = std::max(report.*worst, before.*worst);
  }
}

/// The members of all groups on one mesh, one group after the other.
class Stack
{
public:
  Stack(Backend &backend, const Groups &lists, Index points)
      : backend_(backend), starts_(lists.offsets.read()), members_(backend, starts_[lists.size() - 1])
  {
    backend.copy(members_.data(), lists.members.data(), members_.size() * sizeof(Vertex));
    by_point_ = backend.fields().group(members_, points);
  }

  [[nodiscard]] Index size(std::size_t group) const { return starts_[group + 1] - starts_[group]; }
  [[nodiscard]] std::vector<Vertex> members(std::size_t group) const
  {
    std::vector<Vertex> list(size(group));
    backend_.download(list.data(), members_.data() + starts_[group], list.size() * sizeof(Vertex));
    return list;
  }

  double *values(std::size_t group, int components)
  {
    return values_.reserve(backend_, members_.size() * components) + Index{starts_[group]} * components;
  }
  void load(const double *field, int components)
  {
    backend_.fields().gather(members_, field, values(0, components), components);
  }
  void add_up(double *field, int components)
  {
    backend_.fields().sum(by_point_, values(0, components), field, components);
  }

private:
  Backend &backend_;
  std::vector<Vertex> starts_;
  Buffer<Vertex> members_;
  Groups by_point_;
  Buffer<double> values_;
};

class Grouped final : public MeshOperator
{
public:
  Grouped(const MeshInputs &inputs, const Membership &groups, const double *sites, int copies)
  {
    Backend &backend = inputs.backend;
    const int dimensions = inputs.centre_side.dimensions();
    centres_.emplace(backend, backend.selections().list_members(groups.centres, groups.count, groups.slots, 1),
                     inputs.centre_side.size());
    sites_.emplace(backend, backend.selections().list_members(groups.sites, groups.count, 1, copies),
                   groups.sites.size() * copies);
    centres_->load(inputs.centre_side.coordinates(), dimensions);
    sites_->load(sites, dimensions);
    Report &report = inputs.report;
    std::vector<std::int64_t> far;
    for (Index group = 0; group < groups.count; ++group) {
      std::optional<std::vector<Vertex>> numbers;
      if (is_global(report.method)) { // only their messages name a centre
        for (Vertex &number : numbers.emplace(centres_->members(group))) {
          number = static_cast<Vertex>(inputs.centre_side.number(number));
        }
      }
      MeshInputs own = inputs;
      own.notices.two_valued = groups.has_rest && group + 1 == groups.count ? FaultSink{} : own.notices.two_valued;
      const Report before = report;
      methods_.push_back(make_inner_method(own, centres_->values(group, dimensions), centres_->size(group),
                                           sites_->values(group, dimensions), sites_->size(group), std::move(numbers)));
      if (group > 0) {
        absorb(report, before);
      }
      if (report.far_sites && !report.far_sites->empty()) {
        const std::vector<Vertex> members = sites_->members(group);
        for (const std::int64_t site : *report.far_sites) {
          far.push_back(members[site]);
        }
      }
    }
    if (report.far_sites) {
      report.far_sites = std::move(far);
    }
  }

  void apply(const double *at_vertices, double *at_sites, int components) override
  {
    pass(*centres_, at_vertices, &MeshOperator::apply, *sites_, at_sites, components);
  }

  void apply_transposed(const double *at_sites, double *at_vertices, int components) override
  {
    pass(*sites_, at_sites, &MeshOperator::apply_transposed, *centres_, at_vertices, components);
  }

  [[nodiscard]] int factor_width() const override
  {
    int width = 0;
    for (const auto &method : methods_) {
      width += method->factor_width();
    }
    return width;
  }

  std::vector<Entry> list_entries(MatrixPart part) override
  {
    std::vector<Entry> entries;
    Index width = 0;
    for (std::size_t group = 0; group < methods_.size(); width += methods_[group++]->factor_width()) {
      const std::vector<Vertex> rows = sites_->members(group);
      const std::vector<Vertex> columns = centres_->members(group);
      for (const Entry &entry : methods_[group]->list_entries(part)) {
        entries.push_back({part == MatrixPart::Right ? width + entry.row : rows[entry.row],
                           part == MatrixPart::Left ? width + entry.column : columns[entry.column], entry.value});
      }
    }
    return entries;
  }

private:
  void pass(Stack &from, const double *input, void (MeshOperator::*map)(const double *, double *, int), Stack &to,
            double *output, int components)
  {
    from.load(input, components);
    for (std::size_t group = 0; group < methods_.size(); ++group) {
      (*methods_[group].*map)(from.values(group, components), to.values(group, components), components);
    }
    to.add_up(output, components);
  }

  std::optional<Stack> centres_;
  std::optional<Stack> sites_;
  std::vector<std::unique_ptr<MeshOperator>> methods_;
};

} // namespace

std::unique_ptr<MeshOperator> make_grouped(const MeshInputs &inputs, const Membership &groups, const double *sites,
                                           int copies)
{
  return std::make_unique<Grouped>(inputs, groups, sites, copies);
}

} // namespace rbfmap
