#include "precice/preload/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <filesystem>

namespace rbfmap::coupling
{
namespace
{

std::vector<double> read_coordinate(const io::XmlElement &watch_point)
{
  const std::string text = value_of(watch_point, "coordinate") + ";";
  std::vector<double> point;
  for (std::size_t start = 0, end = 0; (end = text.find(';', start)) != text.npos; start = end + 1) {
    // preCICE takes several semicolons in a row for one.
    if (end > start || start == 0) {
      point.push_back(read_number(text.substr(start, end - start)).value_or(0));
    }
  }
  point.resize(3);
  return point;
}

/// The path of a mesh's exports, up to their index.
std::string stem_of(const io::XmlElement &exporter, const std::string &mesh, const std::string &participant)
{
  return std::filesystem::path(value_of(exporter, "directory")) / fmt::format("{}-{}.", mesh, participant);
}

} // namespace

bool Outputs::watches(const Takeover &takeover) const
{
  return takeover.is_read && find_child(configured_, "watch-point", {{"mesh", takeover.own_mesh}}) != nullptr;
}

void Outputs::find_watch_points(Link &link, const Post &post)
{
  const bool uses_cells = participant_.precice.needs_cells(participant_.self, name_of(link.takeover.own_mesh));
  std::vector<WatchPoint> points;
  std::vector<double> distances;
  for (const io::XmlElement *point : children_of(configured_, "watch-point", {{"mesh", link.takeover.own_mesh}})) {
    points.push_back({&link, fmt::format("precice-{}-watchpoint-{}.log", participant_.name, value_of(*point, "name")),
                      link.own_mesh().locate(read_coordinate(*point), uses_cells)});
    distances.push_back(points.back().location.distance);
  }
  distances = post.gather<double>(participant_, distances);
  for (std::size_t k = 0; k < points.size(); ++k) {
    // The first of the nearest ranks writes the file.
    std::size_t nearest = k;
    for (std::size_t other = k; other < distances.size(); other += points.size()) {
      nearest = distances[other] < distances[nearest] ? other : nearest;
    }
    if (std::cmp_equal(nearest / points.size(), participant_.rank)) {
      watch_points_.push_back(points[k]);
    }
  }
}

void Outputs::amend()
{
  const bool is_first = ++advances_ == 0;
  const bool is_complete = is_first || participant_.precice.is_window_complete(participant_.self);
  if (is_complete) {
    for (const WatchPoint &point : watch_points_) {
      amend(point);
    }
  }
  for (const io::XmlElement *exporter : children_of(configured_, "export:")) {
    const bool has_windows = read_number(value_of(*exporter, "every-n-time-windows")).value_or(1) > 0;
    const bool has_files = std::ranges::any_of(links_, [&](const Link &link) {
      return link.has_twin() || (participant_.rank == 0 && kind_of(*exporter) != "csv");
    });
    if (!is_first && is_on(*exporter, "every-iteration")) {
      amend(*exporter, fmt::format("it{}", advances_));
    } else if (is_complete && has_windows && has_files) {
      auto &[least, most] = windows_[exporter];
      for (long window = least; window <= most; ++window) {
        if (amend(*exporter, window == 0 ? "init" : fmt::format("dt{}", window))) {
          least = most = window;
        }
      }
      ++most;
    }
  }
}

void Outputs::amend(const WatchPoint &point)
{
  for (const std::string &data : point.link->takeover.data) {
    const std::vector<double> &values = point.link->read(data, 0);
    std::vector<double> value(point.link->components(data));
    for (const auto &[vertex, weight] : point.location.weights) {
      for (std::size_t c = 0; c < value.size(); ++c) {
        value[c] += weight * values[vertex * value.size() + c];
      }
    }
    check(amend_watch_point(point.path, data, value), point.path, data);
  }
}

bool Outputs::amend(const io::XmlElement &exporter, const std::string &index)
{
  const std::string kind = kind_of(exporter);
  const std::string ending = participant_.size == 1 ? fmt::format("{}.{}", index, kind)
                             : kind == "csv"        ? fmt::format("{}_{}.csv", participant_.rank, index)
                                                    : fmt::format("{}_{}.{}", index, participant_.rank, kind);
  const Precice &precice = participant_.precice;
  bool is_new = false;
  for (const Link &link : links_) {
    const std::string twin = stem_of(exporter, link.takeover.twin, participant_.name);
    is_new |= std::remove((twin + ending).c_str()) == 0;
    is_new |= participant_.rank == 0 && std::remove(fmt::format("{}{}.p{}", twin, index, kind).c_str()) == 0;
  }
  // The first export is certain, so a missing file is then worth a warning.
  if (!is_new && advances_ > 0) {
    return false;
  }
  for (Link &link : links_) {
    const std::string path = stem_of(exporter, link.takeover.own_mesh, participant_.name) + ending;
    const bool is_missing = !std::filesystem::exists(path); // as on a rank without vertices
    for (const std::string &data : link.takeover.is_read ? link.takeover.data : std::vector<std::string>()) {
      // An export has the latest values that have arrived.
      const std::vector<double> &values =
          link.read(data, precice.is_ongoing(participant_.self) ? precice.longest_step(participant_.self) : 0);
      check(values.empty() || (!is_missing && amend_export(path, data, values, link.components(data))), path, data);
    }
  }
  return true;
}

void Outputs::remove_series() const
{
  for (const io::XmlElement *exporter : children_of(configured_, "export:")) {
    for (const Link &link : links_) {
      const std::string twin = stem_of(*exporter, link.takeover.twin, participant_.name);
      std::remove(fmt::format("{}{}{}.series", twin, participant_.size > 1 ? "p" : "", kind_of(*exporter)).c_str());
    }
  }
}

void Outputs::check(bool is_amended, const std::string &path, const std::string &data)
{
  if (!is_amended && !std::exchange(has_warned_, true)) {
    say(fmt::format(
        "warning: {} is not as rbfmap knows it from preCICE, so such files show the nearest vertex's \"{}\". "
        "The solver gets the mapped values.",
        path, data));
  }
}

} // namespace rbfmap::coupling
