#include "precice/case/mapping_import.hpp"

#include "files/text.hpp"

#include <rbfmap/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>

namespace rbfmap::coupling
{
namespace
{

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words)
{
  return std::ranges::find(words, word) != words.end();
}

/// Passes every setting through `Options`, so that the result is valid by the library's own rules.
class Importer
{
public:
  ImportedMapping run(const io::XmlElement &mapping, std::optional<std::string_view> dimensions)
  {
    kind_ = kind_of(mapping);
    if (!import_method()) {
      return result_;
    }
    set("constraint", required(mapping, "constraint"));
    if (dimensions) {
      set("dimensions", io::trim(*dimensions));
    }
    for (const io::XmlElement &child : mapping.children) {
      import_child(child);
    }
    import_attributes(mapping, {"from", "to", "direction", "constraint"});
    if (kind_.starts_with("rbf")) {
      complete_rbf();
    }
    return result_;
  }

private:
  static std::string_view required(const io::XmlElement &element, std::string_view key)
  {
    const auto value = element.attribute(key);
    if (!value) {
      throw Error(ErrorCode::InvalidOption, fmt::format("<{}> has no {}. Add one.", element.name, key));
    }
    return io::trim(*value);
  }

  bool import_method()
  {
    if (is_one_of(kind_, {"rbf", "rbf-pum-direct", "rbf-global-direct", "rbf-global-iterative", "nearest-neighbor"})) {
      set("method", kind_ == "rbf" ? "rbf-pum-direct" : kind_);
    } else if (is_one_of(kind_, {"nearest-projection", "nearest-neighbor-gradient", "linear-cell-interpolation"})) {
      set("method", "rbf");
      lose(fmt::format("rbfmap has no {}. Its default method stands in, and gives other values.", kind_));
    } else {
      lose(fmt::format("rbfmap has nothing like {}, so this mapping is left out. Keep it in preCICE.", kind_));
      return false;
    }
    return true;
  }

  void import_child(const io::XmlElement &child)
  {
    const std::string kind = kind_of(child);
    if (child.name.starts_with("basis-function:")) {
      if (try_set("basis-function", kind)) {
        import_attributes(child, {});
      }
    } else if (is_one_of(child.name, {"executor:cpu", "executor:openmp", "executor:cuda"})) {
      try_set("executor", kind == "cuda" ? "cuda" : "cpu");
      import_attributes(child, {});
      if (kind == "cuda") {
        set_default("gpu-device-id", "0");
      }
    } else {
      lose(fmt::format("<{}> is left out: rbfmap has nothing like it.", child.name));
    }
  }

  void import_attributes(const io::XmlElement &element, std::initializer_list<std::string_view> handled)
  {
    for (const auto &[key, text] : element.attributes) {
      const std::optional<double> fraction = text.find('/') != text.npos ? read_number(text) : std::nullopt;
      const std::string value = fraction ? fmt::format("{}", *fraction) : std::string(io::trim(text));
      const bool means_unset = (key == "n-threads" && value == "0") ||
                               (element.name == "basis-function:gaussian" && io::lower_case(value) == "nan");
      if (means_unset || is_one_of(key, handled)) {
        continue;
      }
      if (is_one_of(key, {"x-dead", "y-dead", "z-dead"})) {
        import_dead_axis(key, value);
      } else if (is_one_of(key, {"support-radius", "shape-parameter", "polynomial", "solver-rtol", "relative-overlap",
                                 "vertices-per-cluster", "project-to-input", "gpu-device-id", "n-threads",
                                 "execution-mode"})) {
        try_set(key, value);
      } else {
        lose(fmt::format("{}={} is left out: rbfmap does not know it.", key, io::excerpt(text)));
      }
    }
  }

  void import_dead_axis(const std::string &key, const std::string &value)
  {
    Options probe;
    probe.set(key, value);
    if (probe.dead_axes == Options().dead_axes || (key == "z-dead" && result_.options.dimensions == 2)) {
      return;
    }
    if (kind_ == "rbf") {
      lose(fmt::format("{0} is left out, since <mapping:rbf> ignores it. Add \"{0}: true\" to have it honoured.", key));
    } else {
      try_set(key, "true");
    }
  }

  /// Spells out preCICE's defaults, some of which are not rbfmap's.
  void complete_rbf()
  {
    set_default("polynomial", "separate");
    if (result_.options.method == Method::PumDirect) {
      set_default("vertices-per-cluster", kind_ == "rbf" ? "100" : "50");
      set_default("relative-overlap", kind_ == "rbf" ? "0.3" : "0.15");
    }
    if (result_.options.basis_function == BasisFunction::Auto) {
      lose("There is no basis function to carry over, so rbfmap chooses one.");
    }
    if (result_.options.method == Method::GlobalIterative && result_.options.constraint != Constraint::Conservative &&
        result_.options.polynomial == Polynomial::Separate) {
      lose("preCICE rescales this interpolant by that of a constant. rbfmap gives the values of rbf-global-direct.");
    }
  }

  [[nodiscard]] bool has(std::string_view key) const
  {
    return std::ranges::any_of(result_.settings, [&](const auto &setting) { return setting.first == key; });
  }

  void set(std::string_view key, std::string_view value)
  {
    if (has(key)) {
      throw Error(ErrorCode::InvalidOption, fmt::format("{} is already set.", key));
    }
    Options changed = result_.options;
    changed.set(key, value);
    changed.validate();
    result_.options = changed;
    result_.settings.emplace_back(key, value);
  }

  bool try_set(std::string_view key, std::string_view value)
  {
    try {
      set(key, value);
      return true;
    } catch (const Error &error) {
      lose(fmt::format("{}={} is left out: {}", key, io::excerpt(value), error.what()));
      return false;
    }
  }

  void set_default(std::string_view key, std::string_view value)
  {
    if (!has(key)) {
      set(key, value);
    }
  }

  void lose(std::string sentence) { result_.losses.push_back(std::move(sentence)); }

  std::string kind_;
  ImportedMapping result_;
};

} // namespace

std::string kind_of(const io::XmlElement &element)
{
  return element.name.substr(element.name.find(':') + 1);
}

std::optional<double> read_number(std::string_view text)
{
  const std::size_t slash = text.find('/');
  const auto numerator = io::parse_number<double>(io::trim(text.substr(0, slash)));
  const auto denominator = slash != text.npos ? io::parse_number<double>(io::trim(text.substr(slash + 1))) : 1;
  return numerator && denominator ? std::optional(*numerator / *denominator) : std::nullopt;
}

ImportedMapping import_mapping(const io::XmlElement &mapping, std::optional<std::string_view> dimensions)
{
  return Importer().run(mapping, dimensions);
}

} // namespace rbfmap::coupling
