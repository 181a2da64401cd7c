#pragma once

#include <rbfmap/communicator.hpp>
#include <rbfmap/mapping.hpp>
#include <rbfmap/precice_region.hpp>

#include <precice/precice.hpp>

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace rbfmap
{

/// Maps between a solver's own vertices and a mesh that its preCICE participant receives with `api-access="true"`.
/// It reads consistently, and writes conservatively unless it is given consistent options for that.
///
/// Construct it before `Participant::initialize`, and use it afterwards. The participant must outlive it.
/// Failures throw `rbfmap::Error` or `precice::Error`. The former wait for the first use, since the other participant
/// cannot notice a failure that precedes the connection.
///
/// With a communicator in the options, each rank gives its own vertices and receives a part of the other mesh. All but
/// `update` is then collective, and a failure on one rank throws the same `rbfmap::Error` on all.
class PreciceMapping
{
public:
  /// Takes consistent options, and writes with their conservative counterpart. Copies `local`, which must lie in host
  /// memory. A mapping that is never used is never set up.
  PreciceMapping(::precice::Participant &participant, std::string received_mesh, const Mesh &local,
                 Options options = {})
      : participant_(&participant), received_mesh_(std::move(received_mesh)), read_options_(std::move(options))
  {
    if (!conservative_is_transpose(read_options_)) {
      write_options_ = read_options_;
      write_options_->constraint = Constraint::Conservative;
    }
    std::vector<detail::RegionSample> samples;
    std::vector<std::int64_t> bytes;
    together("construct", [&] {
      dimensions_ = participant.getMeshDimensions(received_mesh_);
      update(local);
      bytes.assign(place().size, sizeof(detail::RegionSample) * detail::region_samples);
      samples.resize(bytes.size() * detail::region_samples);
    });
    if (ranks() != nullptr) {
      ranks()->all_gather(detail::sample_vertices(local_.view(), dimensions_).data(), bytes, samples.data());
    }
    together("construct", [&] {
      participant.setMeshAccessRegion(received_mesh_,
                                      detail::access_region(std::move(samples), place().rank, dimensions_));
    });
  }

  /// With consistent options for reading and for writing conservative ones, or consistent ones for values such as a
  /// temperature. One communicator serves both. In parallel, writing consistently needs it.
  PreciceMapping(::precice::Participant &participant, std::string received_mesh, const Mesh &local,
                 Options read_options, Options write_options)
      : PreciceMapping(participant, std::move(received_mesh), local,
                       with_communicator(std::move(read_options), write_options))
  {
    write_options_ = std::move(write_options);
    write_options_->communicator = read_options_.communicator;
  }

  /// As `Participant::readData`, into values at the solver's own vertices.
  void read(const std::string &data, double relative_read_time, std::span<double> values)
  {
    Mapping &mapping = read_mapping();
    int components = 0;
    together("read " + data, [&] {
      components = prepare(data, values.size());
      participant_->readData(received_mesh_, data, received_ids_, relative_read_time, received_values_);
    });
    mapping.map(received_values_, values, components);
  }

  /// As `Participant::writeData`, from loads or values at the solver's own vertices.
  void write(const std::string &data, std::span<const double> loads)
  {
    Mapping &mapping = write_mapping();
    int components = 0;
    together("write " + data, [&] { components = prepare(data, loads.size()); });
    if (write_options_) {
      mapping.map(loads, received_values_, components);
    } else {
      mapping.map_transposed(loads, received_values_, components);
    }
    together("write " + data, [&] { participant_->writeData(received_mesh_, data, received_ids_, received_values_); });
  }

  /// Replaces the solver's own mesh. One with as many vertices as before keeps its subset unless it brings a new one.
  /// The next use sets up again, on all ranks if any has called this.
  void update(const Mesh &local)
  {
    const bool resized = local.coordinates.size() != local_.coordinates.size();
    local_.coordinates.assign(local.coordinates.begin(), local.coordinates.end());
    local_.dimensions = local.dimensions;
    local_.name = local.name;
    if (local.subset) {
      local_.subset.emplace(local.subset->begin(), local.subset->end());
    } else if (resized) {
      local_.subset.reset();
    }
    changed_ = true;
  }

  /// What the mappings chose, and their warnings. Each is set up if it is not yet, and its report is valid until a mesh
  /// changes.
  const Report &read_report() { return read_mapping().report(); }
  const Report &write_report() { return write_mapping().report(); }

private:
  /// The two constraints differ only in the default of `max-amplification`, which keeps loads from oscillating.
  static bool conservative_is_transpose(const Options &options)
  {
    return options.max_amplification || options.method == Method::GlobalDirect ||
           options.method == Method::GlobalIterative || options.method == Method::NearestNeighbor;
  }

  static Options with_communicator(Options options, const Options &other)
  {
    if (!options.communicator) {
      options.communicator = other.communicator;
    }
    return options;
  }

  [[nodiscard]] Communicator *ranks() const { return read_options_.communicator.get(); }
  [[nodiscard]] Communicator::Place place() const
  {
    return ranks() != nullptr ? ranks()->place() : Communicator::Place{};
  }

  /// Does work that needs no other rank. It then fails on all ranks if it failed on one, or if they differ in the step.
  template <class Work>
  void together(const std::string &step, const Work &work)
  {
    if (ranks() == nullptr) {
      work();
      return;
    }
    const std::string purpose = step + (write_options_ ? " of two on " : " on ") + received_mesh_;
    rbfmap::together(ranks(), std::hash<std::string>{}(purpose), [&] {
      try {
        work();
      } catch (const Error &) {
        throw;
      } catch (const std::runtime_error &error) { // preCICE's own
        throw Error(ErrorCode::InvalidInput, error.what());
      }
    });
  }

  /// Fetches the vertices anew, since preCICE does not say when the other participant has remeshed.
  void fetch()
  {
    const auto count = static_cast<std::size_t>(participant_->getMeshVertexSize(received_mesh_));
    std::vector<double> &latest = received_values_;
    latest.resize(count * dimensions_);
    received_ids_.resize(count);
    if (count > 0) {
      participant_->getMeshVertexIDsAndCoordinates(received_mesh_, received_ids_, latest);
    }
    if (latest != received_coordinates_) {
      changed_ = true;
      received_coordinates_ = latest;
    }
  }

  /// Discards the mappings if either mesh has changed on any rank.
  Mesh receive(const std::string &use)
  {
    together(use, [&] {
      check_arguments();
      fetch();
    });
    std::array<std::int64_t, 2> everywhere{changed_ ? 0 : 1, received_ids_.empty() ? 1 : 0};
    if (ranks() != nullptr) {
      ranks()->minimum(everywhere);
    }
    const auto [unchanged, empty] = everywhere;
    if (empty != 0) {
      refuse(ErrorCode::InvalidInput, "it has no vertices. Have its provider set them before initialize().");
    }
    if (unchanged == 0) {
      reader_.reset();
      writer_.reset();
      changed_ = false;
    }
    return {.coordinates = received_coordinates_, .dimensions = dimensions_, .name = received_mesh_};
  }

  Mapping &read_mapping()
  {
    const Mesh received = receive("reading");
    if (!reader_) {
      reader_.emplace(received, local_.view(), read_options_);
    }
    return *reader_;
  }

  Mapping &write_mapping()
  {
    if (!write_options_) {
      return read_mapping();
    }
    const Mesh received = receive("writing");
    if (!writer_) {
      writer_.emplace(local_.view(), received, *write_options_);
    }
    return *writer_;
  }

  /// Checks the size of the solver's array, makes room for the received mesh's, and returns the components.
  int prepare(const std::string &data, std::size_t size)
  {
    const int components = participant_->getDataDimensions(received_mesh_, data);
    const std::size_t vertices = local_.coordinates.size() / dimensions_;
    if (size != vertices * components) {
      refuse(ErrorCode::InvalidInput, "the array for \"" + data + "\" has " + std::to_string(size) + " values. Give " +
                                          std::to_string(components) + " for each of the solver's own " +
                                          std::to_string(vertices) + " vertices.");
    }
    received_values_.resize(received_ids_.size() * components);
    return components;
  }

  void check_arguments() const
  {
    require(read_options_, Constraint::Consistent, "reading");
    if (write_options_ && write_options_->constraint != Constraint::Consistent) {
      require(*write_options_, Constraint::Conservative, "writing");
    }
    if (local_.dimensions != dimensions_) {
      refuse(ErrorCode::InvalidInput, "it is " + std::to_string(dimensions_) + "D, but the solver's mesh is " +
                                          std::to_string(local_.dimensions) + "D. Give {coordinates, " +
                                          std::to_string(dimensions_) + "} as the mesh.");
    }
  }

  void require(const Options &options, Constraint constraint, const std::string &use) const
  {
    if (options.constraint != constraint) {
      refuse(ErrorCode::InvalidOption,
             "the options for " + use + " are " + std::string(to_string(options.constraint)) + ", but must be " +
                 std::string(to_string(constraint)) +
                 ". Give consistent options, and conservative or consistent ones after them if writing needs its own.");
    }
  }

  [[noreturn]] void refuse(ErrorCode code, const std::string &reason) const
  {
    throw Error(code, "Cannot map with the preCICE mesh \"" + received_mesh_ + "\": " + reason);
  }

  ::precice::Participant *participant_;
  std::string received_mesh_;
  int dimensions_ = 0;
  Options read_options_;
  std::optional<Options> write_options_; ///< none if writing is the transpose of reading
  MeshCopy local_;
  std::vector<::precice::VertexID> received_ids_; ///< which never leave this class
  std::vector<double> received_coordinates_;
  std::vector<double> received_values_;
  bool changed_ = false; ///< whether a mesh of this rank has changed since the mappings were set up
  std::optional<Mapping> reader_;
  std::optional<Mapping> writer_;
};

} // namespace rbfmap
