#include "direct.hpp"

void benchmark_direct_cpu()
{
  DirectCase(6000, rbfmap::ExecutorKind::Cpu).compare_with("scipy");
}
