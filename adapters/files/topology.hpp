#pragma once

// The faces of a mesh's cells. They are numbered from 0, in the order of Abaqus's S1, S2, ...

#include "files/mesh_data.hpp"
#include "files/vectors.hpp"

namespace rbfmap::io
{

/// A face or an edge, as points of the mesh.
struct Face : BasicFace<std::int64_t> {
  /// Faces with the same corners have the same key.
  using Key = std::array<std::int64_t, 4>;
  [[nodiscard]] Key key() const;
  [[nodiscard]] std::span<const std::int64_t> points() const { return std::span(nodes).first(size); }
};

/// The mean of some points. It is measured from the first, so that the centres of a flat mesh lie exactly in its plane.
Point centre_of(std::span<const double> coordinates, std::span<const std::int64_t> points);

/// Whether a cell's nodes go round the other way than VTK's do. A flat cell is seen from above.
bool is_mirrored(const MeshData &mesh, std::size_t cell);

/// A face, with its normal pointing out of its cell. `CellFace::whole` gives an empty face unless the cell could be
/// one. The faces of a line are its ends.
Face face_of(const MeshData &mesh, CellFace which);

/// Faces with their keys, in the order of these.
using KeyedFaces = std::vector<std::pair<Face::Key, CellFace>>;

/// The faces that belong to only one of these cells. Unless `marked` is empty, all of a face's nodes must be marked.
KeyedFaces boundary_faces(const MeshData &mesh, std::span<const std::int64_t> cells,
                          const std::vector<bool> &marked = {});

/// Returns null if no face has the key.
const CellFace *find_face(const KeyedFaces &faces, const Face::Key &key);

} // namespace rbfmap::io
