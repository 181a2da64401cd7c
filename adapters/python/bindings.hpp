#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <string>
#include <string_view>
#include <vector>

namespace nb = nanobind;

namespace rbfmap
{

/// Messages quote files, which need not be UTF-8.
inline nb::object text(std::string_view message)
{
  return nb::bytes(message.data(), message.size()).attr("decode")("utf-8", "replace");
}

template <class Value>
nb::object to_numpy(std::vector<Value> &&values)
{
  auto *owned = new std::vector<Value>(std::move(values));
  const nb::capsule owner(owned, [](void *pointer) noexcept { delete static_cast<std::vector<Value> *>(pointer); });
  return nb::cast(nb::ndarray<nb::numpy, Value>(owned->data(), {owned->size()}, owner));
}

/// Names and paths cross as bytes, since they need not be UTF-8.
inline nb::bytes to_bytes(const std::string &name)
{
  return nb::bytes(name.data(), name.size());
}

inline std::string to_name(nb::handle name)
{
  const auto bytes = nb::cast<nb::bytes>(name);
  return {bytes.c_str(), bytes.size()};
}

template <class Work>
auto without_gil(const Work &work)
{
  const nb::gil_scoped_release released;
  return work();
}

void bind_files(nb::module_ &module);

} // namespace rbfmap
