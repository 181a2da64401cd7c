#pragma once

#include "files/mapping_input.hpp"
#include "files/topology.hpp"

#include <rbfmap/report.hpp>

namespace rbfmap::io
{

/// Turns a mapping's nodal loads on plane and axisymmetric elements, which are per unit of width, into their bodies'.
///
/// Node i must get ∫ q w N_i, where w is the width. If w varies, the mapping goes to finer cells, whose shape functions
/// hold the product w N_i: exactly for linear elements, and to third order for quadratic ones. The total is exact.
class PlaneLoads
{
public:
  /// `dimension` is that of what is integrated over: 1 for the edges, 2 for the elements themselves.
  PlaneLoads(const MeshFile &target, int dimension, const Options &options);

  /// Whether the loads per unit of width are already the right ones.
  [[nodiscard]] bool changes_nothing() const { return width_ == 1; }

  /// The mesh to map to, if the width varies.
  std::optional<MeshFile> fine;

  /// The target's loads, from those that a mapping has given to the fine mesh, or else to the target.
  [[nodiscard]] Field gather(const Field &per_width) const;

  /// Makes a report's totals those of the gathered loads. If the width varies, only the target's total is known.
  void correct(Report &report, const Field &gathered) const;

private:
  struct Piece {
    Face face;
    std::int64_t cell;
    std::array<double, 9> widths{}; ///< at its nodes
  };

  struct Share {
    std::int64_t from; ///< a point of the mapping's mesh
    std::int64_t to;   ///< a point of the target
    double weight;
  };

  static std::vector<Piece> loaded_pieces(const MeshData &mesh, int dimension);
  void refine(const MeshData &mesh, const std::vector<Piece> &pieces, bool is_linear);
  void add_point(const MeshData &mesh, const Piece &piece, double u, double v);
  [[nodiscard]] bool is_fill(double value) const;

  std::size_t points_;
  double fill_value_;
  std::optional<double> width_; ///< if it is the same everywhere
  std::vector<Share> shares_;
};

} // namespace rbfmap::io
