#pragma once

#include <rbfmap/rbfmap.hpp>

#include <mpi.h>

namespace rbfmap
{

/// For `Options::communicator`. It duplicates the communicator, and is collective on it.
inline std::shared_ptr<Communicator> communicator(MPI_Comm comm)
{
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  return communicator_from_fortran(initialised != 0 && finalised == 0 ? MPI_Comm_c2f(comm) : -1);
}

} // namespace rbfmap
