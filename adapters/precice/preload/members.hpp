#pragma once

// The members of precice::Participant that rbfmap stands in for, by their symbols in preCICE 3. All others go straight
// to preCICE. So rbfmap builds without preCICE, and serves whichever one the solver has.

#include <sys/socket.h>

#include <cstddef>

namespace rbfmap::coupling
{

/// Passed as preCICE's span is.
template <class T>
struct Span {
  T *data;
  std::size_t size;
};

using Name = Span<const char>;
using Ids = Span<const int>;
using Numbers = Span<const double>;

// NOLINTBEGIN(bugprone-macro-parentheses)
// clang-format off
#define RBFMAP_OF(member) "_ZN7precice11Participant" member
#define RBFMAP_OF_CONST(member) "_ZNK7precice11Participant" member
#define RBFMAP_NAME "NS_4spanIKcLm18446744073709551615EEE"
#define RBFMAP_SPAN(type) "NS1_I" type "Lm18446744073709551615EEE"
#define RBFMAP_CONSTRUCTORS(X, kind, symbol) \
  X(void, construct##kind, RBFMAP_OF(symbol "E" RBFMAP_NAME "S3_ii"), \
    (void *self, Name name, Name path, int rank, int size), (self, name, path, rank, size)) \
  X(void, construct_on##kind, RBFMAP_OF(symbol "E" RBFMAP_NAME "S3_iiPv"), \
    (void *self, Name name, Name path, int rank, int size, void *ranks), (self, name, path, rank, size, ranks))
#define RBFMAP_CELLS(X, member, symbol) \
  X(void, member, RBFMAP_OF(symbol "E" RBFMAP_NAME RBFMAP_SPAN("Ki")), (void *self, Name mesh, Ids ids), (self, mesh, ids))

/// X(result, name, symbol, parameters, arguments)
#define RBFMAP_MEMBERS(X) \
  RBFMAP_CONSTRUCTORS(X, , "C1") \
  RBFMAP_CONSTRUCTORS(X, _base, "C2") \
  X(void, destroy, RBFMAP_OF("D1Ev"), (void *self), (self)) \
  X(void, destroy_base, RBFMAP_OF("D2Ev"), (void *self), (self)) \
  X(void, initialize, RBFMAP_OF("10initializeEv"), (void *self), (self)) \
  X(void, advance, RBFMAP_OF("7advanceEd"), (void *self, double step), (self, step)) \
  X(void, finalize, RBFMAP_OF("8finalizeEv"), (void *self), (self)) \
  X(bool, needs_cells, RBFMAP_OF_CONST("27requiresMeshConnectivityForE" RBFMAP_NAME), (void *self, Name mesh), (self, mesh)) \
  X(int, set_vertex, RBFMAP_OF("13setMeshVertexE" RBFMAP_NAME RBFMAP_SPAN("Kd")), \
    (void *self, Name mesh, Numbers position), (self, mesh, position)) \
  X(void, set_vertices, RBFMAP_OF("15setMeshVerticesE" RBFMAP_NAME RBFMAP_SPAN("Kd") RBFMAP_SPAN("i")), \
    (void *self, Name mesh, Numbers positions, Span<int> ids), (self, mesh, positions, ids)) \
  X(void, set_edge, RBFMAP_OF("11setMeshEdgeE" RBFMAP_NAME "ii"), (void *self, Name mesh, int a, int b), (self, mesh, a, b)) \
  X(void, set_triangle, RBFMAP_OF("15setMeshTriangleE" RBFMAP_NAME "iii"), \
    (void *self, Name mesh, int a, int b, int c), (self, mesh, a, b, c)) \
  X(void, set_quad, RBFMAP_OF("11setMeshQuadE" RBFMAP_NAME "iiii"), \
    (void *self, Name mesh, int a, int b, int c, int d), (self, mesh, a, b, c, d)) \
  X(void, set_tetrahedron, RBFMAP_OF("18setMeshTetrahedronE" RBFMAP_NAME "iiii"), \
    (void *self, Name mesh, int a, int b, int c, int d), (self, mesh, a, b, c, d)) \
  RBFMAP_CELLS(X, set_edges, "12setMeshEdges") \
  RBFMAP_CELLS(X, set_triangles, "16setMeshTriangles") \
  RBFMAP_CELLS(X, set_quads, "12setMeshQuads") \
  RBFMAP_CELLS(X, set_tetrahedra, "17setMeshTetrahedra") \
  X(void, write, RBFMAP_OF("9writeDataE" RBFMAP_NAME "S3_" RBFMAP_SPAN("Ki") RBFMAP_SPAN("Kd")), \
    (void *self, Name mesh, Name data, Ids ids, Numbers values), (self, mesh, data, ids, values)) \
  X(void, read, RBFMAP_OF_CONST("8readDataE" RBFMAP_NAME "S3_" RBFMAP_SPAN("Ki") "d" RBFMAP_SPAN("d")), \
    (void *self, Name mesh, Name data, Ids ids, double time, Span<double> values), (self, mesh, data, ids, time, values))

/// Those that rbfmap only calls.
#define RBFMAP_QUERIES(X) \
  X(int, mesh_dimensions, RBFMAP_OF_CONST("17getMeshDimensionsE" RBFMAP_NAME), (void *self, Name mesh), ) \
  X(int, data_dimensions, RBFMAP_OF_CONST("17getDataDimensionsE" RBFMAP_NAME "S3_"), (void *self, Name mesh, Name data), ) \
  X(bool, is_ongoing, RBFMAP_OF_CONST("17isCouplingOngoingEv"), (void *self), ) \
  X(bool, is_window_complete, RBFMAP_OF_CONST("20isTimeWindowCompleteEv"), (void *self), ) \
  X(double, longest_step, RBFMAP_OF_CONST("18getMaxTimeStepSizeEv"), (void *self), )

#define RBFMAP_POINTER(result, name, symbol, parameters, arguments) result (*name) parameters;
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

struct Members {
  RBFMAP_MEMBERS(RBFMAP_POINTER)
  void (*before_bind)(int socket, const sockaddr *address, socklen_t length);
};

/// The entry point of librbfmap_precice.so, given the handle of libprecice. It returns null if that does not serve.
using MakeHooks = const Members *(void *precice);

} // namespace rbfmap::coupling
