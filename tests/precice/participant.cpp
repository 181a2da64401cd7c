// A participant that files in its folder drive. Usage: participant NAME WAY [FLAG]...
//
// WAY is "plain" for its own mesh in preCICE, or "adapter". It takes its vertices from NAME.mesh, and in its k-th
// iteration writes k times the values in NAME.DATA. What it reads goes to NAME.DATA.out, a line per iteration.
// If there is a NAME.mesh.next, that and NAME.DATA.next take over in the second iteration. Without a Fluid.Heat,
// the coupling is one-way. With the flag "mpi" it is parallel, and the rank follows NAME in the names of its files.

#include <rbfmap/precice.hpp>

#ifdef RBFMAP_WITH_MPI
#include <mpi.h>

extern "C" rbfmap::Communicator *rbfmap_make_communicator(int handle);
#endif

#include <array>
#include <cfenv>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <set>

namespace
{

std::vector<double> load(const std::string &path)
{
  std::ifstream file(path);
  return {std::istream_iterator<double>(file), std::istream_iterator<double>()};
}

void append_line(const std::string &path, const std::vector<double> &values)
{
  std::ofstream file(path, std::ios::app);
  for (const double value : values) {
    file << std::setprecision(17) << value << ' ';
  }
  file << '\n';
}

/// MPI, for as long as this lives.
struct World {
  std::shared_ptr<rbfmap::Communicator> ranks;

  explicit World([[maybe_unused]] bool parallel)
  {
#ifdef RBFMAP_WITH_MPI
    if (parallel) {
      MPI_Init(nullptr, nullptr);
      // rbfmap::communicator would load this build's MPI module, whose MPI need not be preCICE's.
      ranks.reset(rbfmap_make_communicator(MPI_Comm_c2f(MPI_COMM_WORLD)));
    }
#endif
  }

  World(const World &) = delete;
  World &operator=(const World &) = delete;

  ~World()
  {
#ifdef RBFMAP_WITH_MPI
    if (ranks) {
      MPI_Finalize();
    }
#endif
  }

  [[nodiscard]] rbfmap::Communicator::Place place() const
  {
    return ranks ? ranks->place() : rbfmap::Communicator::Place{};
  }

  [[nodiscard]] std::string own(const std::string &name) const
  {
    return ranks ? name + std::to_string(place().rank) : name;
  }
};

class Solver
{
public:
  Solver(const std::string &name, bool adapted, std::set<std::string> flags, const World &world)
      : name_(name), files_(world.own(name)), mesh_(adapted ? "Solid-Mesh" : name + "-Mesh"), flags_(std::move(flags)),
        participant_(name, "precice-config.xml", world.place().rank, world.place().size),
        dimensions_(participant_.getMeshDimensions(mesh_)), coordinates_(load(files_ + ".mesh"))
  {
    if (flags_.contains("construct-late")) {
      participant_.initialize();
    }
    if (adapted) {
      adapt(flags_.contains("no-communicator") ? nullptr : world.ranks);
    } else {
      set_vertices();
    }
  }

  void run()
  {
    if (flags_.contains("write-early")) {
      write("Heat", 1);
    }
    participant_.initialize();
    const std::vector<std::string> states{"Temperature", "Displacement"};
    std::vector<std::string> loads{"Heat", "Force"};
    if (!std::filesystem::exists("Fluid.Heat")) {
      loads.clear();
    }
    for (int iteration = 1; participant_.isCouplingOngoing(); ++iteration) {
      participant_.requiresWritingCheckpoint();
      const double step = participant_.getMaxTimeStepSize();
      for (const std::string &data : name_ == "Fluid" ? states : loads) {
        read(data, step);
      }
      if (iteration == 2 && std::filesystem::exists(files_ + ".mesh.next")) {
        remesh();
      }
      for (const std::string &data : name_ == "Fluid" ? loads : states) {
        write(data, iteration);
      }
      participant_.advance(step);
      participant_.requiresReadingCheckpoint();
    }
    if (adapter_) {
      std::ofstream(files_ + ".read.json") << adapter_->read_report().to_json();
      std::ofstream(files_ + ".write.json") << adapter_->write_report().to_json();
      std::vector<precice::VertexID> ids(participant_.getMeshVertexSize(mesh_));
      std::vector<double> received(ids.size() * dimensions_);
      participant_.getMeshVertexIDsAndCoordinates(mesh_, ids, received);
      append_line(files_ + ".region.out", received);
    }
    participant_.finalize();
  }

private:
  [[nodiscard]] rbfmap::Mesh own_mesh() const
  {
    static constexpr std::array<std::int64_t, 3> subset{7, 2, 11};
    rbfmap::Mesh mesh{coordinates_, flags_.contains("claim-3d") ? 3 : dimensions_};
    if (flags_.contains("subset") && !adapter_) {
      mesh.subset = subset;
    }
    return mesh;
  }

  void adapt(const std::shared_ptr<rbfmap::Communicator> &ranks)
  {
    if (!std::filesystem::exists("mappings.yaml")) {
      auto options =
          std::filesystem::exists("mapping.yaml") ? rbfmap::Options::from_file("mapping.yaml") : rbfmap::Options();
      options.communicator = ranks;
      adapter_.emplace(participant_, mesh_, own_mesh(), options);
      return;
    }
    auto writing = rbfmap::Options::from_file("mappings.yaml", "Fluid-Mesh-to-Solid-Mesh");
    writing.communicator = ranks;
    adapter_.emplace(participant_, mesh_, own_mesh(),
                     rbfmap::Options::from_file("mappings.yaml", "Solid-Mesh-to-Fluid-Mesh"), writing);
  }

  void set_vertices()
  {
    ids_.resize(coordinates_.size() / dimensions_);
    participant_.setMeshVertices(mesh_, coordinates_, ids_);
  }

  void remesh()
  {
    suffix_ = ".next";
    coordinates_ = load(files_ + ".mesh.next");
    if (adapter_) {
      adapter_->update(own_mesh());
    } else {
      participant_.resetMesh(mesh_);
      set_vertices();
    }
  }

  void read(const std::string &data, double step)
  {
    std::vector<double> values(coordinates_.size() / dimensions_ * participant_.getDataDimensions(mesh_, data));
    if (adapter_) {
      adapter_->read(data, step, values);
    } else {
      participant_.readData(mesh_, data, ids_, step, values);
    }
    append_line(files_ + "." + data + ".out", values);
  }

  void write(const std::string &data, double factor)
  {
    std::vector<double> values = load(files_ + "." + data + suffix_);
    for (double &value : values) {
      value *= factor;
    }
    if (adapter_) {
      adapter_->write(data, values);
    } else {
      participant_.writeData(mesh_, data, ids_, values);
    }
  }

  std::string name_;
  std::string files_;
  std::string mesh_;
  std::string suffix_;
  std::set<std::string> flags_;
  precice::Participant participant_;
  int dimensions_;
  std::vector<double> coordinates_;
  std::vector<precice::VertexID> ids_;
  std::optional<rbfmap::PreciceMapping> adapter_;
};

} // namespace

int main(int argc, char **argv)
{
  if (argc < 3) {
    std::cerr << "Usage: participant NAME plain|adapter [FLAG]...\n";
    return 2;
  }
  const std::set<std::string> flags(argv + 3, argv + argc);
  std::optional<World> world;
  try {
    world.emplace(flags.contains("mpi"));
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); // as OpenFOAM does
    Solver(argv[1], std::string(argv[2]) == "adapter", flags, *world).run();
    return 0;
  } catch (const std::exception &failure) {
    std::cerr << "Failed: " + std::string(failure.what()) + "\n";
  }
  return 1;
}
