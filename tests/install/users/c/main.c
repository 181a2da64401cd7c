#include <rbfmap/rbfmap.h>

#include <stdio.h>

int main(void)
{
  const double corners[] = {0, 0, 1, 0, 0, 1, 1, 1};
  const double site[] = {0.25, 0.5};
  const double field[] = {1, 3, 5, 7};
  const rbfmap_mesh source = {.coordinates = corners, .vertex_count = 4, .dimensions = 2};
  const rbfmap_mesh target = {.coordinates = site, .vertex_count = 1, .dimensions = 2};
  rbfmap_mapping *mapping = NULL;
  double value = 0;
  if (rbfmap_create(&source, &target, NULL, &mapping) != RBFMAP_OK ||
      rbfmap_map(mapping, field, 4, &value, 1, 1) != RBFMAP_OK) {
    fprintf(stderr, "%s\n", rbfmap_last_error());
    return 1;
  }
  rbfmap_destroy(mapping);
  printf("%.17g\n", value);
  return 0;
}
