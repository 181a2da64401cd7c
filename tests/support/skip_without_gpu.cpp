#include "support/checks.hpp"

#include <iostream>

namespace
{

/// Ends a run on a missing GPU with the status that CTest shows as skipped.
struct SkipWithoutGpu {
  SkipWithoutGpu()
  {
    if (runs_on_cuda()) {
      if (const auto status = rbfmap::executor_status(rbfmap::ExecutorKind::Cuda); !status.available) {
        std::cout << "Skipped: " << status.description << std::endl;
        std::_Exit(77);
      }
    }
  }
};

} // namespace

BOOST_TEST_GLOBAL_FIXTURE(SkipWithoutGpu);
