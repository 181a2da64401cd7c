#pragma once

#include "backend/buffer.hpp"

#include <rbfmap/mesh.hpp>

#include <string>
#include <string_view>

namespace rbfmap
{

/// A caller's mesh during set-up: checked, and with its coordinates on the executor.
class InputMesh
{
public:
  /// `role` is "source" or "target".
  InputMesh(Backend &backend, const Mesh &mesh, std::string_view role);

  /// Such as `source mesh "fluid"`.
  [[nodiscard]] const std::string &label() const { return label_; }
  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const double *coordinates() const { return coordinates_; }

  void release_coordinates()
  {
    copy_ = {};
    coordinates_ = nullptr;
  }

  /// The weights that turn values at the vertices into the integral that a scaled-consistent constraint keeps.
  [[nodiscard]] Buffer<double> integration_weights(Constraint constraint) const;

private:
  Backend &backend_;
  const Mesh &mesh_;
  std::string label_;
  Index size_ = 0;
  Buffer<double> copy_;
  const double *coordinates_ = nullptr;
};

} // namespace rbfmap
