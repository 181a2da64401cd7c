#pragma once

// What the library's tests share. They leave `executor` at auto, and CTest sets RBFMAP_EXECUTOR.

#include "support/workloads.hpp"

#include <rbfmap/rbfmap.hpp>

#include <boost/test/unit_test.hpp>

#include <cstdlib>
#include <string>

using namespace workloads;
using rbfmap::ErrorCode;
using rbfmap::Mapping;
using rbfmap::Options;

/// Options from the inside of a YAML flow map: "method: rbf, degree: 2".
inline Options options(const std::string &entries)
{
  return Options::from_yaml("{" + entries + "}");
}

inline Mapping mapping_of(const Pair &meshes, const std::string &entries = "")
{
  return {meshes.source, meshes.target, options(entries)};
}

/// The largest error of a field that is mapped from its exact values.
template <class Field>
double max_error(Mapping &mapping, const Pair &meshes, const Field &field)
{
  return max_difference(mapping.map(meshes.source.sample(field)), meshes.target.sample(field));
}

template <class Field>
double rms_error(Mapping &mapping, const Pair &meshes, const Field &field)
{
  return rms_difference(mapping.map(meshes.source.sample(field)), meshes.target.sample(field));
}

/// Whether the work throws an error of this kind whose message has all these parts.
template <class Work>
boost::test_tools::assertion_result fails(ErrorCode code, const std::vector<std::string> &parts, const Work &work)
{
  boost::test_tools::assertion_result result = false;
  try {
    work();
    result.message() << "nothing was thrown";
  } catch (const rbfmap::Error &error) {
    const std::string text = error.what();
    result = error.code() == code &&
             std::ranges::all_of(parts, [&](const std::string &part) { return text.find(part) != std::string::npos; });
    result.message() << "the error was " << static_cast<int>(error.code()) << ": " << text;
  }
  return result;
}

inline bool warns(const Mapping &mapping, const std::string &part)
{
  return std::ranges::any_of(mapping.report().warnings,
                             [&](const std::string &warning) { return warning.find(part) != std::string::npos; });
}

inline bool runs_on_cuda()
{
  const char *executor = std::getenv("RBFMAP_EXECUTOR");
  return executor != nullptr && std::string(executor) == "cuda";
}

/// Skips a test, visibly, unless the run is on the GPU.
inline auto only_on_cuda()
{
  return boost::unit_test::precondition(+[](boost::unit_test::test_unit_id) {
    boost::test_tools::assertion_result result = runs_on_cuda();
    result.message() << "needs RBFMAP_EXECUTOR=cuda";
    return result;
  });
}
