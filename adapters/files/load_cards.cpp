#include "files/load_cards.hpp"

#include "files/file_error.hpp"
#include "files/formats.hpp"
#include "files/text.hpp"

#include <fmt/format.h>

#include <cmath>
#include <ostream>
#include <utility>

namespace rbfmap::io
{
namespace
{

using Load = std::array<double, 6>;

/// CalculiX reads 20 characters of a number, and drops the rest without a word.
std::string abaqus_number(double value)
{
  const std::string shortest = fmt::format("{:#}", value);
  return shortest.size() <= 20 ? shortest : fmt::format("{:.12e}", value);
}

/// A large field of 16 characters.
std::string nastran_number(double value)
{
  const std::string text = fmt::format("{:16.9E}", value);
  return text.size() == 16 ? text : fmt::format("{:16.8E}", value);
}

bool is_zero(std::span<const double> values)
{
  return std::ranges::all_of(values, [](double value) { return value == 0; });
}

class CardWriter
{
public:
  CardWriter(const MeshData &mesh, const std::string &path, std::ostream &stream)
      : mesh_(mesh), path_(path), stream_(stream), labels_(*find_field(mesh.point_fields, node_labels)),
        instances_(find_field(mesh.point_fields, instance_numbers))
  {
  }

  void write_abaqus(const LoadCards &cards)
  {
    stream_ << "** Loads from rbfmap, to include in a step\n";
    const Field *turned = find_field(mesh_.point_fields, transform_numbers);
    for_loads(cards.forces, Kind::Force, "*CLOAD\n", [&](std::size_t point, const Load &load) {
      if (turned != nullptr && turned->as_double(point) != 0) {
        fail(fmt::format("node {} has a *TRANSFORM, which is not supported: the solver would take its force along "
                         "other axes. Remove the *TRANSFORM, or leave such nodes out of the part.",
                         abaqus_label(point)));
      }
      for (std::size_t axis = 0; axis < load.size(); ++axis) {
        if (load[axis] != 0 || axis < (mesh_.has_z ? 3 : 2)) {
          stream_ << fmt::format("{}, {}, {}\n", abaqus_label(point), axis + 1, abaqus_number(load[axis]));
        }
      }
    });
    for_loads(cards.fluxes, Kind::Flux, "*CFLUX\n", [&](std::size_t point, const Load &load) {
      stream_ << fmt::format("{}, 11, {}\n", abaqus_label(point), abaqus_number(load[0]));
    });
    for_loads(cards.temperatures, Kind::Temperature, "*TEMPERATURE\n", [&](std::size_t point, const Load &load) {
      stream_ << fmt::format("{}, {}\n", abaqus_label(point), abaqus_number(load[0]));
    });
  }

  void write_nastran(const LoadCards &cards)
  {
    if (!cards.fluxes.empty() || instances_ != nullptr || cards.load_set < 1 || cards.load_set > 99999999) {
      fail(!cards.fluxes.empty()
               ? "Nastran's cards are written for forces and temperatures, not for heat. Write an .inp or .csv file."
           : instances_ != nullptr
               ? "the labels of an assembly's instances mean nothing to Nastran. Write an .inp file."
               : "the load set is not a number from 1 to 99999999. Give one.");
    }
    stream_ << "$ Loads from rbfmap, to include in the bulk data\n";
    const auto start = [&](const char *card, std::size_t point) {
      return fmt::format("{:8}{:16}{:16}", card, cards.load_set, label(point));
    };
    for_loads(cards.forces, Kind::Force, "", [&](std::size_t point, const Load &load) {
      for (const auto &[card, first] : {std::pair("FORCE*", 0), std::pair("MOMENT*", 3)}) {
        if (!is_zero(std::span(load).subspan(first, 3))) { // Nastran refuses a direction of no length
          stream_ << fmt::format("{}{:16}{:>16}\n*       {}{}{}\n", start(card, point), 0, "1.",
                                 nastran_number(load[first]), nastran_number(load[first + 1]),
                                 nastran_number(load[first + 2]));
        }
      }
    });
    for_loads(cards.temperatures, Kind::Temperature, "", [&](std::size_t point, const Load &load) {
      stream_ << start("TEMP*", point) << nastran_number(load[0]) << "\n*\n";
    });
  }

private:
  enum class Kind { Force, Flux, Temperature };

  [[noreturn]] void fail(const std::string &message) const { throw FileError(path_ + ": " + message); }

  [[nodiscard]] std::int64_t label(std::size_t point) const { return std::llround(labels_.as_double(point)); }

  [[nodiscard]] std::string abaqus_label(std::size_t point) const
  {
    const std::int64_t instance = instances_ == nullptr ? 0 : std::llround(instances_->as_double(point));
    if (instance == 0) {
      return fmt::to_string(label(point));
    }
    const std::string &name = mesh_.instances[instance - 1];
    return fmt::format("{0}{1}{0}.{2}", name.find_first_of(" ,") == std::string::npos ? "" : "\"", name, label(point));
  }

  [[nodiscard]] const Field &field_of(const std::string &name, Kind kind) const
  {
    const Field *field = find_field(mesh_.point_fields, name);
    const std::size_t width = field == nullptr ? 0 : field->components;
    if (kind == Kind::Force ? width != 2 && width != 3 && width != 6 : width != 1) {
      fail(fmt::format("{} is no point field with {}. Name another.", excerpt(name),
                       kind == Kind::Force ? "the 2, 3 or 6 components of a force" : "one component"));
    }
    return *field;
  }

  template <typename Write>
  void for_loads(const Names &names, Kind kind, std::string_view heading, const Write &write)
  {
    std::vector<const Field *> fields;
    std::ranges::transform(names, std::back_inserter(fields), [&](const auto &name) { return &field_of(name, kind); });
    for (std::size_t point = 0; point < mesh_.point_count() && !fields.empty(); ++point) {
      Load load{};
      bool has_value = false;
      for (const Field *field : fields) {
        for (std::size_t k = 0; k < field->components; ++k) {
          const double value = field->as_double(point * field->components + k);
          load[k] += std::isnan(value) ? 0 : value;
          has_value = has_value || !std::isnan(value);
        }
      }
      if (std::ranges::any_of(load, [](double value) { return std::isinf(value); })) {
        fail(fmt::format("the value at node {} is infinite. Give a finite one, or NaN to leave the node out.",
                         label(point)));
      }
      if (kind == Kind::Temperature ? has_value : !is_zero(load)) {
        stream_ << std::exchange(heading, "");
        write(point, load);
      }
    }
  }

  const MeshData &mesh_;
  const std::string &path_;
  std::ostream &stream_;
  const Field &labels_;
  const Field *instances_;
};

/// Whether a field has one whole number for each point, within these bounds.
bool is_within(const Field &field, double low, double high)
{
  for (std::size_t i = 0; i < field.size(); ++i) {
    if (const double value = field.as_double(i); !(value >= low && value <= high && value == std::floor(value))) {
      return false;
    }
  }
  return field.components == 1;
}

} // namespace

bool takes_cards(const std::string &path)
{
  const std::string extension = extension_of(path);
  return extension == ".inp" || extension == ".bdf" || extension == ".nas";
}

void require_labels(const MeshData &mesh, const std::string &path)
{
  const Field *labels = find_field(mesh.point_fields, node_labels);
  const Field *instances = find_field(mesh.point_fields, instance_numbers);
  if (labels == nullptr || !is_within(*labels, 1, INT32_MAX) ||
      (instances != nullptr && !is_within(*instances, 0, static_cast<double>(mesh.instances.size())))) {
    throw FileError(
        fmt::format("{}: load cards need the labels of the mesh's nodes. Take the mesh from the deck itself, "
                    "or give it an array {} of whole numbers from 1.",
                    path, node_labels));
  }
}

void write_cards(const MeshData &mesh, const LoadCards &cards, const std::string &path, std::ostream &stream)
{
  require_labels(mesh, path);
  CardWriter writer(mesh, path, stream);
  extension_of(path) == ".inp" ? writer.write_abaqus(cards) : writer.write_nastran(cards);
}

} // namespace rbfmap::io
