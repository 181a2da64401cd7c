#include "executors/cpu/forks.hpp"

#include <pthread.h>

namespace rbfmap
{
namespace
{

int forks = 0;
thread_local bool forked = false;

[[maybe_unused]] const int watching = pthread_atfork(nullptr, nullptr, [] {
  ++forks;
  forked = true;
});

} // namespace

int fork_count()
{
  return forks;
}

bool has_forked()
{
  return forked;
}

} // namespace rbfmap
