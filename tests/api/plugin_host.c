/* A plain C host that links nothing of rbfmap: it opens the library that its YAML file names, and uses the table. */

#include <rbfmap/plugin.h>

#include <math.h>
#include <stddef.h>

#define CHECK(condition)                                                                                               \
  if (!(condition)) {                                                                                                  \
    printf("line %d: %s failed; the last error is \"%s\"\n", __LINE__, #condition, api ? api->last_error() : why);     \
    return 1;                                                                                                          \
  }

_Static_assert(sizeof(rbfmap_mesh) == 208 && offsetof(rbfmap_mesh, subset) == 72, "new members come out of reserved");

static void count_events(void *context, rbfmap_log_level level, double fraction, const char *message)
{
  ((int *)context)[level] += fraction >= 0 && *message != '\0';
}

int main(int argc, char **argv)
{
  char why[512] = "";
  const rbfmap_api *api = NULL;
  CHECK(argc == 3)
  CHECK(rbfmap_open_from_file("no such file", why, sizeof why) == NULL && strstr(why, "no such file") != NULL)
  CHECK(rbfmap_open("libm.so.6", why, sizeof why) == NULL && strstr(why, "not rbfmap") != NULL)
  CHECK(rbfmap_open(argv[2], why, sizeof why) == NULL && strstr(why, "Rebuild it") != NULL)
  api = rbfmap_open_from_file(argv[1], why, sizeof why);
  CHECK(api != NULL)

  const double corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
  double middle[] = {0.25, 0.5};
  const rbfmap_mesh square = {.coordinates = corners, .vertex_count = 4, .dimensions = 2};
  const rbfmap_mesh point = {.coordinates = middle, .vertex_count = 1, .dimensions = 2};
  double values[] = {1, 5, 3, 7}; /* 1 + 4 x + 2 y */
  double loads[4];
  double result = 0;
  rbfmap_mapping *mapping = NULL;

  CHECK(api->create_from_file(&square, &point, argv[1], "heet", &mapping) == RBFMAP_INVALID_OPTION)
  CHECK(api->create_from_file(&square, &point, argv[1], "heat", &mapping) == RBFMAP_OK)
  CHECK(api->reserve(mapping, 1, 1) == RBFMAP_OK)
  CHECK(api->map(mapping, values, 4, &result, 1, 1) == RBFMAP_OK && fabs(result - 3) < 1e-12)
  CHECK(api->cross_validate(mapping, values, loads, 4, 1) == RBFMAP_OK && fabs(loads[2]) < 1e-9)
  CHECK(api->gradient(mapping, values, 4, loads, 2, 1) == RBFMAP_OK && fabs(loads[0] - 4) < 1e-9)
  middle[0] = 0.5;
  CHECK(api->update(mapping, NULL, &point) == RBFMAP_OK && api->wait(mapping) == RBFMAP_OK)
  CHECK(api->map(mapping, values, 4, &result, 1, 1) == RBFMAP_OK && fabs(result - 4) < 1e-12)
  CHECK(api->evaluate(mapping, values, 4, corners + 2, 2, &result, 1, 1) == RBFMAP_OK && fabs(result - 5) < 1e-12)
  api->destroy(mapping);

  CHECK(api->create_from_file(&point, &square, argv[1], "loads", &mapping) == RBFMAP_OK)
  CHECK(api->deposit(mapping, &result, 1, corners + 2, 2, loads, 4, 1) == RBFMAP_OK && fabs(loads[1] - 5) < 1e-12)
  api->destroy(mapping);

  const int64_t first_three[] = {0, 1, 2};
  const rbfmap_subset triangle = {first_three, 3};
  rbfmap_mesh part = square;
  part.subset = &triangle;
  rbfmap_options *options = NULL;
  int events[3] = {0};
  values[3] = NAN;
  CHECK(api->options_from_yaml("executor: cpu", NULL, &options) == RBFMAP_OK)
  CHECK(api->options_set_logger(options, count_events, events) == RBFMAP_OK)
  CHECK(api->create(&part, &point, options, &mapping) == RBFMAP_OK)
  api->options_destroy(options);
  CHECK(events[RBFMAP_PROGRESS] > 0 && events[RBFMAP_INFO] == 1 && events[RBFMAP_WARNING] == 0)
  CHECK(api->map_async(mapping, values, 4, &result, 1, 1, NULL) == RBFMAP_OK && fabs(result - 4) < 1e-12)
  const int64_t last_three[] = {1, 2, 3};
  const rbfmap_subset other_triangle = {last_three, 3};
  part.subset = &other_triangle;
  values[0] = NAN;
  values[3] = 7;
  CHECK(api->update(mapping, &part, NULL) == RBFMAP_OK)
  CHECK(api->map(mapping, values, 4, &result, 1, 1) == RBFMAP_OK && fabs(result - 4) < 1e-12)
  api->destroy(mapping);
  return 0;
}
