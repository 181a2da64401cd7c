#pragma once

// A child of fork() has only the thread that called it, and cannot use its parent's CUDA.

namespace rbfmap
{

/// The forks between the process that loaded the library and this one.
int fork_count();

/// Whether this thread has come through a fork. OpenMP would wait for the threads that it had before.
bool has_forked();

} // namespace rbfmap
