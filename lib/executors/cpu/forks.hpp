#pragma once

// A child of fork() has only the thread that called it, and cannot use its parent's CUDA.

#include <pthread.h>

namespace rbfmap
{

/// The forks between the process that loaded the library and this one.
inline int fork_count = 0;
inline thread_local bool is_forked_thread = false;

inline const int watches_forks = pthread_atfork(nullptr, nullptr, [] {
  ++fork_count;
  is_forked_thread = true;
});

/// Whether this thread has come through a fork. OpenMP would wait for the threads that it had before.
inline bool has_forked()
{
  return is_forked_thread;
}

} // namespace rbfmap
