/* A distributed mapping from C, on three ranks. The last has no source, and the first no target. */

#include <rbfmap/rbfmap.h>

#include <mpi.h>

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { side = 12, half = side * side / 2 };

static void check(int holds, const char *what)
{
  if (!holds) {
    printf("Failed: %s. The last error is: %s\n", what, rbfmap_last_error());
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
}

static void check_failure(rbfmap_status status, rbfmap_status expected, const char *start)
{
  check(status == expected && strncmp(rbfmap_last_error(), start, strlen(start)) == 0, start);
}

static double linear(const double *point)
{
  return 1 + 2 * point[0] - 3 * point[1];
}

int main(int argc, char **argv)
{
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  double from[half][2];
  double to[half][2];
  double values[half];
  double mapped[half];
  for (int i = 0; i < half; ++i) {
    const int row = (rank % 2 * half + i) / side;
    from[i][0] = i % side;
    from[i][1] = row;
    to[i][0] = 0.9 * row + 0.3;
    to[i][1] = 0.9 * (i % side) + 0.4;
    values[i] = linear(from[i]);
  }
  const int64_t n = rank < 2 ? half : 0;
  const int64_t m = rank > 0 ? half : 0;
  const rbfmap_mesh source = {.coordinates = n > 0 ? from[0] : NULL, .vertex_count = n, .dimensions = 2};
  const rbfmap_mesh target = {.coordinates = m > 0 ? to[0] : NULL, .vertex_count = m, .dimensions = 2};

  rbfmap_options *options = NULL;
  rbfmap_mapping *mapping = NULL;
  check(rbfmap_options_create(&options) == RBFMAP_OK, "options");
  check(rbfmap_options_set_communicator(options, MPI_Comm_c2f(MPI_COMM_WORLD)) == RBFMAP_OK, "communicator");
  check_failure(rbfmap_create(rank == 2 ? NULL : &source, &target, options, &mapping), RBFMAP_INVALID_INPUT,
                "On rank 2: ");
  const uint8_t line = 3;
  const int64_t offsets[] = {0, 2};
  const int64_t ends[] = {0, 1}; /* as IDs, these are not those of all ranks together */
  const rbfmap_mesh edge = {from[0], 2, 2, ends, 1, .cell_types = &line, .cell_offsets = offsets, .vertex_ids = ends};
  check(rbfmap_create(&edge, &target, options, &mapping) == RBFMAP_INVALID_INPUT &&
            strstr(rbfmap_last_error(), "lie at different places") != NULL,
        "vertex IDs");
  check(rbfmap_create(&source, &target, options, &mapping) == RBFMAP_OK, "create");
  rbfmap_options_destroy(options);

  check_failure(rbfmap_map(mapping, rank == 1 ? NULL : values, n, mapped, m, 1), RBFMAP_INVALID_INPUT, "On rank 1: ");
  check_failure(rank == 0 ? rbfmap_fail(mapping, NULL, RBFMAP_NOT_CONVERGED, "The solver diverged.")
                          : rbfmap_map(mapping, values, n, mapped, m, 1),
                RBFMAP_NOT_CONVERGED, "On rank 0: The solver diverged.");
  check(rbfmap_map(mapping, values, n, mapped, m, 1) == RBFMAP_OK, "map");
  for (int i = 0; i < m; ++i) {
    check(fabs(mapped[i] - linear(to[i])) < 1e-9, "a linear field");
  }
  rbfmap_destroy(mapping);
  MPI_Finalize();
  return 0;
}
