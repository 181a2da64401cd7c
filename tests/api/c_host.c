/* A plain C host that links nothing of rbfmap: it opens the library named by its argument and uses the C API. */

#include <rbfmap/rbfmap.h>

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LOAD(name)                                                                                                     \
  __typeof__ (&rbfmap_##name)(name) = NULL;                                                                            \
  *(void **)&(name) = dlsym(library, "rbfmap_" #name)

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
  LOAD(version);
  LOAD(last_error);
  LOAD(options_create);
  LOAD(options_from_file);
  LOAD(options_from_yaml);
  LOAD(options_set);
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
  CHECK(options_set(options, "polynominal", "off") == RBFMAP_INVALID_OPTION)
  CHECK(options_set(options, "polynomial", "off") == RBFMAP_OK)
  CHECK(create(&target, &source, options, &mapping) == RBFMAP_OK)
  options_destroy(options);
  CHECK(warning(mapping, 0) != NULL && strstr(warning(mapping, 0), "does not conserve") != NULL)
  destroy(mapping);

  CHECK(options_create(&options) == RBFMAP_OK && options_set(options, "degree", "99") == RBFMAP_OK)
  CHECK(create(&source, &target, options, &mapping) == RBFMAP_INVALID_OPTION && mapping == NULL)
  options_destroy(options);
  destroy(NULL);
  return dlclose(library);
}
