#include "mapping/field_layout.hpp"

#include "base/failure.hpp"
#include "runtime/field_kernels.hpp"

#include <algorithm>

namespace rbfmap
{

FieldLayout::FieldLayout(Backend &backend, std::string label, Index items, std::optional<std::vector<Vertex>> subset,
                         bool are_cells)
    : backend_(&backend), label_(std::move(label)), items_(items), are_cells_(are_cells), subset_(std::move(subset))
{
  if (subset_) {
    on_executor_ = Buffer<Vertex>(backend, std::span<const Vertex>(*subset_));
  }
}

void FieldLayout::check_field(std::size_t size, int components) const
{
  if (components < 1) {
    fail(ErrorCode::InvalidInput, "A field cannot have {} components. Give 1 for a scalar.", components);
  }
  if (size != static_cast<std::size_t>(items_ * components)) {
    fail(ErrorCode::InvalidInput, "The field on the {} has {} values, but {} {} with {} component(s) take {}.", label_,
         size, items_, plural(), components, items_ * components);
  }
}

const double *FieldLayout::load(const double *field, int components)
{
  const bool accessible = size() > 0 && backend_->can_access(field);
  if (size() == 0 || (accessible && !subset_)) {
    return field;
  }
  double *compact = staging(components);
  if (accessible || (subset_ && !backend_->is_on_host(field))) {
    const Buffer<double> fetched = accessible ? Buffer<double>() : fetch(field, components);
    backend_->fields().gather(on_executor_, accessible ? field : fetched.data(), compact, components);
    return compact;
  }
  if (subset_) {
    host_staging_.resize(size() * components);
    for (Index item = 0; item < size(); ++item) {
      std::copy_n(field + number(item) * components, components, &host_staging_[item * components]);
    }
  }
  backend_->upload(compact, subset_ ? host_staging_.data() : field, size() * components * sizeof(double));
  return compact;
}

/// Copies a whole field from another GPU.
Buffer<double> FieldLayout::fetch(const double *field, int components)
{
  return {*backend_, std::span(field, items_ * components)};
}

void FieldLayout::download(const double *compact, double *field, int components)
{
  if (subset_ && !backend_->is_on_host(field)) {
    const Buffer<double> whole = fetch(field, components);
    backend_->fields().deliver(compact, size(), components, subset(), whole.data(), nullptr, {});
    return backend_->download(field, whole.data(), whole.size() * sizeof(double));
  }
  host_staging_.resize(subset_ ? size() * components : 0);
  backend_->download(subset_ ? host_staging_.data() : field, compact, size() * components * sizeof(double));
  for (Index item = 0; subset_ && item < size(); ++item) {
    std::copy_n(&host_staging_[item * components], components, field + number(item) * components);
  }
}

} // namespace rbfmap
