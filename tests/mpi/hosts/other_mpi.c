/* An MPI library of the other family than this build's. It tells the name in OTHER_MPI, and can do nothing else. */

#include <stdlib.h>
#include <string.h>

#ifdef LIKE_OPEN_MPI
int ompi_mpi_comm_world;
#endif

/* NOLINTBEGIN(readability-identifier-naming) */
int PMPI_Get_library_version(char *name, int *length)
{
  const char *chosen = getenv("OTHER_MPI");
  *length = chosen != NULL ? (int)strlen(chosen) : 0;
  memcpy(name, chosen != NULL ? chosen : "", *length + 1);
  return 0;
}

int MPI_Get_library_version(char *name, int *length)
{
  return PMPI_Get_library_version(name, length);
}
/* NOLINTEND(readability-identifier-naming) */
