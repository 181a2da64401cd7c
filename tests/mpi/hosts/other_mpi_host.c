/* Links other_mpi.c, and prints what rbfmap says to a communicator. */

#include <rbfmap/rbfmap.h>

#include <stdio.h>

int MPI_Get_library_version(char *name, int *length); /* NOLINT(readability-identifier-naming) */

int main(void)
{
  char name[8192];
  int length = 0;
  MPI_Get_library_version(name, &length);
  rbfmap_options *options = NULL;
  rbfmap_options_create(&options);
  rbfmap_options_set_communicator(options, 0);
  puts(rbfmap_last_error());
  rbfmap_options_destroy(options);
  return 0;
}
