/* Runs the C and plugin examples of a manual, which manual_examples.sh cuts out into examples.inc. */

#include <rbfmap/plugin.h>

#include <math.h>

int main(void)
{
  enum { n = 5, m = 4 };
  const double source_xyz[3 * n] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 1};
  const double target_xyz[3 * m] = {0.5, 0, 0, 0, 0.5, 0, 0, 0, 0.5, 0.5, 0.5, 0.5};
  const double temperature[n] = {1, 3, 5, 7, 13}; /* 1 + 2 x + 4 y + 6 z */
  const double forces[3 * n] = {8};
  double result[m] = {0};
  double loads[3 * m] = {0};

#include "examples.inc"

  rbfmap_destroy(mapping);
  const double total = loads[0] + loads[3] + loads[6] + loads[9];
  printf("A temperature of %g, and %g N.\n", result[3], total);
  return fabs(result[3] - 7) < 1e-9 && fabs(total - 8) < 1e-9 ? 0 : 1;
}
