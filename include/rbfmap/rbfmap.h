/* The C API; see docs/reference/library.md. No function exits, prints or throws. */
#ifndef RBFMAP_H
#define RBFMAP_H

#include <rbfmap/export.h>

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum rbfmap_status {
  RBFMAP_OK = 0,
  RBFMAP_INVALID_INPUT = 1,
  RBFMAP_INVALID_OPTION = 2,
  RBFMAP_SINGULAR_SYSTEM = 3,
  RBFMAP_OUT_OF_MEMORY = 4,
  RBFMAP_EXECUTOR_UNAVAILABLE = 5,
  RBFMAP_INTERNAL = 6,
  RBFMAP_NOT_CONVERGED = 7
} rbfmap_status;

typedef struct rbfmap_options rbfmap_options;
typedef struct rbfmap_mapping rbfmap_mapping;

/** The vertices of a mesh that take part: distinct numbers from 0, in host memory. Fields still count all vertices. */
typedef struct rbfmap_subset {
  const int64_t *vertices;
  int64_t count;
} rbfmap_subset;

/** A view of the caller's mesh, read during set-up only. Start from zeros, and set the members that are needed. Only
 * the coordinates may be in device memory. */
typedef struct rbfmap_mesh {
  const double *coordinates; /**< x0 y0 z0 x1 ... */
  int64_t vertex_count;
  int dimensions;       /**< 2 or 3 */
  const int64_t *cells; /**< vertex numbers from 0; without types, simplices for the scaled-consistent constraints */
  int64_t cell_count;
  const char *name;            /**< for messages */
  const uint8_t *cell_types;   /**< as VTK numbers them */
  const int64_t *cell_offsets; /**< with types: cell i begins at cells[cell_offsets[i]], and ends before cell i + 1 */
  int corners;                 /**< of each cell without a type; 0 means as many as the constraint takes */
  int on_cells;                /**< 1 if fields have a value per cell, and 0 if per vertex */
  const rbfmap_subset *subset; /**< NULL means all */
  const int64_t *vertex_ids;   /**< over MPI: for each vertex, a number that only its copies share; or NULL */
  int64_t reserved[15];        /**< zeros; later members take their room from here, so that the size stays */
} rbfmap_mesh;

/* The symbols of the functions that read a mesh name its layout, so that dlsym cannot hand them another. */
#define rbfmap_create rbfmap_create_v1
#define rbfmap_create_from_file rbfmap_create_from_file_v1
#define rbfmap_update rbfmap_update_v1

typedef enum rbfmap_log_level { RBFMAP_PROGRESS = 0, RBFMAP_INFO = 1, RBFMAP_WARNING = 2 } rbfmap_log_level;

/** Runs on the calling thread, and must not use the mapping. `fraction` is how much of the call is done, 0 to 1. */
typedef void (*rbfmap_logger)(void *context, rbfmap_log_level level, double fraction, const char *message);

/** Compressed sparse rows: row i has the entries from offsets[i] up to offsets[i + 1], by rising column. */
typedef struct rbfmap_csr {
  int64_t rows;
  int64_t columns;
  const int64_t *offsets;
  const int64_t *indices;
  const double *values;
} rbfmap_csr;

/** "major.minor.patch". */
RBFMAP_API const char *rbfmap_version(void);

/** The message of this thread's latest failure, or "". It lasts until the thread's next failure. */
RBFMAP_API const char *rbfmap_last_error(void);

/** Makes the default options. Like every function that creates, it sets its result to NULL on failure. */
RBFMAP_API rbfmap_status rbfmap_options_create(rbfmap_options **options);

/** Reads a YAML file or text. `name` picks a mapping from `mappings:`, and may be NULL if there is only one. */
RBFMAP_API rbfmap_status rbfmap_options_from_file(const char *path, const char *name, rbfmap_options **options);
RBFMAP_API rbfmap_status rbfmap_options_from_yaml(const char *text, const char *name, rbfmap_options **options);

/** Sets one option by its YAML key and value. */
RBFMAP_API rbfmap_status rbfmap_options_set(rbfmap_options *options, const char *key, const char *value);

/** Distributes the mappings that are created from these options over an MPI communicator; see docs/guide/mpi.md.
 * From C, pass MPI_Comm_c2f(comm). This call is collective, and so are all of those mappings' but for the report and
 * the warnings.
 */
RBFMAP_API rbfmap_status rbfmap_options_set_communicator(rbfmap_options *options, int fortran_handle);

/** The YAML spelling of the constraint, which decides how many corners a cell has. NULL stands for the defaults. */
RBFMAP_API const char *rbfmap_options_constraint(const rbfmap_options *options);

/** Mappings that are created from these options call `logger` with `context`, as long as they last. NULL removes it. */
RBFMAP_API rbfmap_status rbfmap_options_set_logger(rbfmap_options *options, rbfmap_logger logger, void *context);

/** Accepts NULL. */
RBFMAP_API void rbfmap_options_destroy(rbfmap_options *options);

/** Does the whole set-up. `options` may be NULL for the defaults, and may be destroyed afterwards. */
RBFMAP_API rbfmap_status rbfmap_create(const rbfmap_mesh *source, const rbfmap_mesh *target,
                                       const rbfmap_options *options, rbfmap_mapping **mapping);

/** As rbfmap_create, with the options of the mapping `name` in a YAML file. */
RBFMAP_API rbfmap_status rbfmap_create_from_file(const rbfmap_mesh *source, const rbfmap_mesh *target, const char *path,
                                                 const char *name, rbfmap_mapping **mapping);

/** Sets up for new coordinates. A mesh that is NULL stays. One with as many vertices as before keeps its subset, cells
 * and IDs unless it brings new ones. A failure leaves the previous mapping in place. */
RBFMAP_API rbfmap_status rbfmap_update(rbfmap_mapping *mapping, const rbfmap_mesh *source, const rbfmap_mesh *target);

/** How many components a map, or its transpose, gives for an input with so many. They differ for pressure-loads and for
 * rigid-with-rotations. It fails if the mapping does not take such an input. */
RBFMAP_API rbfmap_status rbfmap_result_components(rbfmap_mapping *mapping, int components, int transposed, int *result);

/** Allocates what maps of up to so many components need, now and after each update. Otherwise the first one does. */
RBFMAP_API rbfmap_status rbfmap_reserve(rbfmap_mapping *mapping, int components, int transposed_too);

/** Maps `components` interleaved values per vertex of the input. The sizes count doubles. A failure leaves the mapping
 * usable. */
RBFMAP_API rbfmap_status rbfmap_map(rbfmap_mapping *mapping, const double *source, int64_t source_size, double *target,
                                    int64_t target_size, int components);

/** Applies the exact transpose of rbfmap_map, from target to source. */
RBFMAP_API rbfmap_status rbfmap_map_transposed(rbfmap_mapping *mapping, const double *target, int64_t target_size,
                                               double *source, int64_t source_size, int components);

/** Queue a map of arrays in device memory on a cudaStream_t, without waiting. A value that is not finite spoils the
 * result, and is reported by rbfmap_wait or by a later map. The CPU executor ignores the stream. */
RBFMAP_API rbfmap_status rbfmap_map_async(rbfmap_mapping *mapping, const double *source, int64_t source_size,
                                          double *target, int64_t target_size, int components, void *stream);
RBFMAP_API rbfmap_status rbfmap_map_transposed_async(rbfmap_mapping *mapping, const double *target, int64_t target_size,
                                                     double *source, int64_t source_size, int components, void *stream);
RBFMAP_API rbfmap_status rbfmap_wait(rbfmap_mapping *mapping);

/** For a consistent mapping: maps a field on the source to any points. All three sizes count doubles. */
RBFMAP_API rbfmap_status rbfmap_evaluate(rbfmap_mapping *mapping, const double *source, int64_t source_size,
                                         const double *points, int64_t points_size, double *values, int64_t values_size,
                                         int components);

/** For a conservative mapping: maps loads at any points to the target. */
RBFMAP_API rbfmap_status rbfmap_deposit(rbfmap_mapping *mapping, const double *loads, int64_t loads_size,
                                        const double *points, int64_t points_size, double *target, int64_t target_size,
                                        int components);

/** The gradient of a mapped field: for each target vertex and component, a value per axis. On a surface, it is the
 * tangential gradient. For consistent mappings. */
RBFMAP_API rbfmap_status rbfmap_gradient(rbfmap_mapping *mapping, const double *source, int64_t source_size,
                                         double *slopes, int64_t slopes_size, int components);

/** At each source vertex, what the method gives there with that vertex left out, minus its value. Both arrays have
 * `size` doubles. For consistent mappings with the direct method or the partition of unity. */
RBFMAP_API rbfmap_status rbfmap_cross_validate(rbfmap_mapping *mapping, const double *source, double *errors,
                                               int64_t size, int components);

/** The matrix of a local method, from source to target. Its arrays are in host memory and last until an update. */
RBFMAP_API rbfmap_status rbfmap_matrix(rbfmap_mapping *mapping, rbfmap_csr *matrix);

/** Across a gap, the mapping is that matrix plus left times right, and rbfmap_matrix warns unless this came first.
 * They have three columns and three rows, or a multiple with two-sided, and last as long as the matrix. */
RBFMAP_API rbfmap_status rbfmap_matrix_factors(rbfmap_mapping *mapping, rbfmap_csr *left, rbfmap_csr *right);

/** Takes the place of a collective call that this rank cannot make: of the mapping or, if that is NULL, of creating one
 * from the options. That call then fails on the other ranks. All get the status and message of the lowest failing rank.
 */
RBFMAP_API rbfmap_status rbfmap_fail(rbfmap_mapping *mapping, const rbfmap_options *options, rbfmap_status status,
                                     const char *message);

/** The report as a JSON object. The text lasts until the next report of this mapping, or its end. */
RBFMAP_API rbfmap_status rbfmap_report(rbfmap_mapping *mapping, const char **json);

/** A warning by its number from 0, or NULL past the last. The text lasts until the next call with this mapping. */
RBFMAP_API const char *rbfmap_warning(const rbfmap_mapping *mapping, int number);

/** Accepts NULL. */
RBFMAP_API void rbfmap_destroy(rbfmap_mapping *mapping);

#ifdef __cplusplus
}
#endif

#endif
