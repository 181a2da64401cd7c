#pragma once

// Each source named *_kernels.cpp is compiled into librbfmap.so for OpenMP, and again into every GPU's module.

#include "runtime/backend.hpp"

#include <rbfmap/parallel.hpp>

#include <memory>

namespace rbfmap::kernels
{

/// What every group of kernels holds. Kernel bodies must not capture it, nor any other member.
template <class Interface>
class On : public Interface
{
public:
  On(Backend &backend, const Executor &exec) : backend_(backend), exec_(exec) {}

protected:
  Backend &backend_;
  const Executor &exec_;
};

#define RBFMAP_DECLARE(Interface, name) std::shared_ptr<Interface> make_##name(Backend &backend, const Executor &exec);
RBFMAP_KERNEL_GROUPS(RBFMAP_DECLARE)
#undef RBFMAP_DECLARE

/// The line with which a group's source names the class that implements it.
#define RBFMAP_PROVIDE(name, Class)                                                                                    \
  decltype(Kernels::name) make_##name(Backend &backend, const Executor &exec)                                          \
  {                                                                                                                    \
    return std::make_shared<Class>(backend, exec);                                                                     \
  }

/// Both arguments must outlive the kernels.
inline Kernels make_all(Backend &backend, const Executor &exec)
{
#define RBFMAP_MAKE(Interface, name) make_##name(backend, exec),
  return {RBFMAP_KERNEL_GROUPS(RBFMAP_MAKE)};
#undef RBFMAP_MAKE
}

} // namespace rbfmap::kernels
