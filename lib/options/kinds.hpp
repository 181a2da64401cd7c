#pragma once

// The methods, constraints and executors. Each table is in the order of its enumeration.

#include <rbfmap/options.hpp>

namespace rbfmap
{

/// Keys that only some methods take.
namespace keys
{
enum Group : unsigned { Common = 0, Function = 1, Clusters = 2, Stencils = 4, Limit = 8, Storage = 16, Iteration = 32 };
}

enum class Systems {
  None,
  Many, ///< a small one for each cluster or site
  One,  ///< for all centres
};

struct MethodRow {
  std::string_view name;
  Systems systems;
  unsigned key_groups;
};

inline constexpr MethodRow methods[] = {
    {"rbf", Systems::Many, keys::Function | keys::Clusters | keys::Limit | keys::Storage},
    {"rbf-global-direct", Systems::One, keys::Function},
    {"nearest-neighbor", Systems::None, keys::Common},
    {"rbf-pum-direct", Systems::Many, keys::Function | keys::Clusters | keys::Limit | keys::Storage},
    {"rbf-global-iterative", Systems::One, keys::Function | keys::Storage | keys::Iteration},
    {"rbf-local", Systems::Many, keys::Function | keys::Stencils | keys::Limit},
};

/// A GPU's executor is the module librbfmap_NAME.so, whose entry point is rbfmap_make_NAME_backend.
struct ExecutorRow {
  std::string_view name;
  const char *driver = nullptr; ///< the library that its module needs
  std::string_view vendor{};
  std::string_view platform{};
  std::string_view compiler{};
};

inline constexpr ExecutorRow executors[] = {{"auto"}, {"cpu"}, {"cuda", "libcuda.so.1", "NVIDIA", "CUDA", "nvcc"}};

inline constexpr std::string_view constraints[] = {"consistent", "conservative", "scaled-consistent-surface",
                                                   "scaled-consistent-volume"};
inline constexpr std::string_view polynomials[] = {"separate", "on", "off"};
inline constexpr std::string_view execution_modes[] = {"auto", "minimal-compute", "minimal-memory"};

constexpr const MethodRow &row_of(Method method)
{
  return methods[static_cast<int>(method)];
}

constexpr const ExecutorRow &row_of(ExecutorKind executor)
{
  return executors[static_cast<int>(executor)];
}

constexpr Method chosen_method(const Options &options)
{
  return options.method == Method::Auto ? Method::PumDirect : options.method;
}

constexpr bool is_global(Method method)
{
  return row_of(method).systems == Systems::One;
}

constexpr bool has_clusters(Method method)
{
  return row_of(method).systems == Systems::Many;
}

constexpr bool is_scaled(Constraint constraint)
{
  return constraint == Constraint::ScaledConsistentSurface || constraint == Constraint::ScaledConsistentVolume;
}

/// Of the cells that a scaled-consistent constraint integrates over.
constexpr int corners_of(Constraint constraint, int dimensions)
{
  return dimensions + (constraint == Constraint::ScaledConsistentVolume ? 1 : 0);
}

} // namespace rbfmap
