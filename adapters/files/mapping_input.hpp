#pragma once

#include "files/ghosts.hpp"
#include "files/mesh_data.hpp"

#include <rbfmap/mesh.hpp>
#include <rbfmap/options.hpp>

#include <string>
#include <vector>

namespace rbfmap::io
{

struct MeshFile {
  std::string path;
  MeshData data;
  std::vector<Mark> marks = point_marks(data);

  /// Hidden points take no part in a mapping. A load is neither taken from a ghost nor given to one.
  [[nodiscard]] bool takes_part(std::size_t point, Constraint constraint) const
  {
    return marks.empty() || marks[point] == Mark::Own ||
           (marks[point] == Mark::Ghost && constraint != Constraint::Conservative);
  }
};

/// As configured, or else 2 if every z of both meshes is 0. Throws if 2 is configured and a z is not 0.
int choose_dimensions(const MeshFile &source, const MeshFile &target, const Options &options);

/// A mesh file's points and cells, in the form that the library takes.
class Geometry
{
public:
  Geometry(const MeshFile &file, int dimensions, Constraint constraint);

  /// Valid as long as this object.
  [[nodiscard]] Mesh view() const { return {coordinates_, dimensions_, simplices_, name_, subset_}; }

private:
  std::vector<double> coordinates_;
  int dimensions_;
  std::vector<std::int64_t> simplices_;
  std::string name_;
  std::optional<std::vector<std::int64_t>> subset_;
};

/// Point fields side by side as the components of one, so that a single pass maps them all.
class FieldBundle
{
public:
  /// Takes the named fields. Throws at an unknown name or a non-finite value.
  /// Points that take no part get 0.
  FieldBundle(const MeshFile &source, const std::vector<std::string> &names, Constraint constraint);

  [[nodiscard]] std::size_t field_count() const { return fields_.size(); }
  [[nodiscard]] const std::vector<const Field *> &fields() const { return fields_; }
  [[nodiscard]] int components() const { return static_cast<int>(components_); }
  [[nodiscard]] const std::vector<double> &values() const { return values_; }

  /// Takes the mapped `values()` apart into point fields of the target.
  void unpack(const std::vector<double> &mapped, MeshData &target) const;

private:
  std::vector<const Field *> fields_;
  std::size_t components_ = 0;
  std::vector<double> values_;
};

} // namespace rbfmap::io
