/* The model of solver.cpp through preCICE's C bindings, for one 2D mesh and vectors. It traps from its first line. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include <precice/preciceC.h>

#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { MOST = 1000 };

static double coordinates[2 * MOST];
static double values[2 * MOST];
static int ids[MOST];

static void write_all(char **argv, int count, double time)
{
  double result[2 * MOST];
  for (int k = 0; k < 2 * count; ++k) {
    result[k] = 2 + sin(2 * coordinates[k - k % 2] - coordinates[k - k % 2 + 1] + k % 2 + time) + 0.4 * values[k];
  }
  precicec_writeData(argv[3], argv[5], count, ids, result);
}

int main(int argc, char **argv)
{
  char path[200];
  int numbers = 0;
  snprintf(path, sizeof path, "%s.0.vertices", argc == 6 ? argv[3] : "");
  FILE *file = fopen(path, "r");
  if (file == NULL) {
    return 1;
  }
  /* NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion) */
  while (numbers < 2 * MOST && fscanf(file, "%lf", coordinates + numbers) == 1) {
    ++numbers;
  }
  snprintf(path, sizeof path, "%s.0.%s", argv[3], argv[4]);
  file = freopen(path, "w", file);

  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  precicec_createParticipant(argv[1], "precice-config.xml", 0, 1);
  precicec_setMeshVertices(argv[3], numbers / 2, coordinates, ids);
  if (precicec_requiresInitialData()) {
    write_all(argv, numbers / 2, 0);
  }
  precicec_initialize();
  for (double time = 0, saved = 0; precicec_isCouplingOngoing();) {
    saved = precicec_requiresWritingCheckpoint() ? time : saved;
    const double step = precicec_getMaxTimeStepSize();
    precicec_readData(argv[3], argv[4], numbers / 2, ids, step, values);
    for (int k = 0; k < numbers; ++k) {
      fprintf(file, "%.17g%c", values[k], k + 1 < numbers ? ' ' : '\n');
    }
    write_all(argv, numbers / 2, time + step);
    precicec_advance(step);
    time = precicec_requiresReadingCheckpoint() ? saved : time + step;
  }
  precicec_finalize();
  return fclose(file);
}
