/* A plain C host that links nothing of rbfmap: it opens the library named by its argument and uses the C API. */

#include <rbfmap/plugin.h>

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define QUOTED(symbol) #symbol
#define NAME_OF(function) QUOTED(function)
#define LOAD(name)                                                                                                     \
  __typeof__ (&rbfmap_##name)(name) = NULL;                                                                            \
  *(void **)&(name) = dlsym(library, NAME_OF(rbfmap_##name))

#define CHECK(condition)                                                                                               \
  if (!(condition)) {                                                                                                  \
    printf("line %d: %s failed; the last error is \"%s\"\n", __LINE__, #condition, last_error());                      \
    return 1;                                                                                                          \
  }

int main(int argc, char **argv)
{
  void *library = argc > 1 ? dlopen(argv[1], RTLD_NOW | RTLD_LOCAL) : NULL;
  if (library == NULL) {
    printf("cannot open the library\n");
    return 1;
  }
  LOAD(plugin);
  LOAD(version);
  LOAD(last_error);
  LOAD(options_create);
  LOAD(options_from_file);
  LOAD(options_from_yaml);
  LOAD(options_set);
  LOAD(options_constraint);
  LOAD(options_destroy);
  LOAD(create);
  LOAD(map);
  LOAD(map_transposed);
  LOAD(matrix);
  LOAD(matrix_factors);
  LOAD(report);
  LOAD(warning);
  LOAD(destroy);

  const double corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
  const double middle[] = {0.25, 0.5};
  const rbfmap_mesh source = {.coordinates = corners, .vertex_count = 4, .dimensions = 2, .name = "square"};
  const rbfmap_mesh target = {.coordinates = middle, .vertex_count = 1, .dimensions = 2};
  double values[] = {1, 5, 3, 7}; /* 1 + 4 x + 2 y */
  double result = 0;
  rbfmap_options *options = NULL;
  rbfmap_mapping *mapping = NULL;
  const char *json = NULL;
  rbfmap_csr csr;
  rbfmap_csr right;

  CHECK(strchr(version(), '.') != NULL)
  CHECK(plugin(RBFMAP_PLUGIN_VERSION - 1) == NULL && plugin(RBFMAP_PLUGIN_VERSION + 1) == NULL)
  CHECK(dlsym(library, "rbfmap_create") == NULL) /* what a program with the shorter mesh of version 0.3 looks for */
  rbfmap_mesh newer = target;
  newer.reserved[14] = 1;
  CHECK(create(&source, &newer, NULL, &mapping) == RBFMAP_INVALID_INPUT && strstr(last_error(), "target mesh sets"))
  CHECK(create(&source, &target, NULL, &mapping) == RBFMAP_OK)
  CHECK(map(mapping, values, 3, &result, 1, 1) == RBFMAP_INVALID_INPUT && strstr(last_error(), "square") != NULL)
  CHECK(map(mapping, NULL, 4, &result, 1, 1) == RBFMAP_INVALID_INPUT && strstr(last_error(), "NULL") != NULL)
  CHECK(map(mapping, values, -4, &result, 1, 1) == RBFMAP_INVALID_INPUT)
  CHECK(map(NULL, values, 4, &result, 1, 1) == RBFMAP_INVALID_INPUT)
  CHECK(map(mapping, values, 4, &result, 1, 1) == RBFMAP_OK && fabs(result - 3) < 1e-12)
  CHECK(map_transposed(mapping, &result, 1, values, 4, 1) == RBFMAP_OK)
  CHECK(fabs(values[0] + values[1] + values[2] + values[3] - 3) < 1e-12)
  CHECK(matrix(mapping, &csr) == RBFMAP_OK && csr.rows == 1 && csr.columns == 4 && csr.offsets[1] == 4)
  CHECK(csr.indices[3] == 3 && fabs(3 * csr.values[3] - values[3]) < 1e-12)
  CHECK(matrix_factors(mapping, &csr, &right) == RBFMAP_OK && csr.columns == 3 && right.offsets[3] == 0)
  CHECK(report(mapping, &json) == RBFMAP_OK && strstr(json, "\"source_vertices\": 4") != NULL)
  CHECK(report(NULL, &json) == RBFMAP_INVALID_INPUT && json == NULL)
  CHECK(warning(mapping, 0) == NULL)
  destroy(mapping);

  CHECK(options_from_file("no such file", NULL, &options) == RBFMAP_INVALID_OPTION && options == NULL)
  CHECK(options_from_yaml("mappings: {loads: {constraint: conservative}}", "loads", &options) == RBFMAP_OK)
  CHECK(strcmp(options_constraint(options), "conservative") == 0)
  CHECK(options_set(options, "polynominal", "off") == RBFMAP_INVALID_OPTION)
  CHECK(options_set(options, "polynomial", "off") == RBFMAP_OK)
  CHECK(create(&target, &source, options, &mapping) == RBFMAP_OK)
  options_destroy(options);
  CHECK(warning(mapping, 0) != NULL && strstr(warning(mapping, 0), "does not conserve") != NULL)
  destroy(mapping);

  const uint8_t triangles[] = {5, 5};
  const int64_t offsets[] = {0, 3, 6};
  const int64_t vertices[] = {0, 1, 2, 1, 3, 2};
  rbfmap_mesh plate = {.coordinates = corners, .vertex_count = 4, .dimensions = 2, .cells = vertices, .cell_count = 2};
  rbfmap_mesh half = plate;
  half.cell_count = 1;
  const double ones[] = {1, 1, 1, 1};
  CHECK(options_from_yaml("constraint: scaled-consistent-volume", NULL, &options) == RBFMAP_OK)
  CHECK(create(&plate, &half, options, &mapping) == RBFMAP_OK)
  CHECK(map(mapping, ones, 4, values, 4, 1) == RBFMAP_OK && fabs(values[0] - 2) < 1e-12)
  destroy(mapping);
  plate.cell_types = triangles;
  CHECK(create(&plate, &half, options, &mapping) == RBFMAP_INVALID_INPUT && strstr(last_error(), "cell_offsets"))
  plate.cell_offsets = offsets;
  plate.on_cells = 1;
  half.cell_types = triangles;
  half.cell_offsets = offsets;
  CHECK(options_set(options, "constraint", "nodal-loads") == RBFMAP_OK)
  CHECK(create(&plate, &half, options, &mapping) == RBFMAP_OK)
  CHECK(map(mapping, ones, 2, values, 4, 1) == RBFMAP_OK && fabs(values[0] - 1.0 / 6) < 1e-12)
  options_destroy(options);
  destroy(mapping);

  CHECK(options_create(&options) == RBFMAP_OK && options_set(options, "degree", "99") == RBFMAP_OK)
  CHECK(create(&source, &target, options, &mapping) == RBFMAP_INVALID_OPTION && mapping == NULL)
  options_destroy(options);
  destroy(NULL);
  return dlclose(library);
}
