#include "precice/preload/session.hpp"

#include "precice/case/plan.hpp"
#include "precice/preload/ports.hpp"

#include <fmt/core.h>

#include <dlfcn.h>

#include <algorithm>

namespace rbfmap::coupling
{
namespace
{

MeshPost received_post(const Takeover &takeover)
{
  return {takeover.folder, takeover.twin, takeover.received_mesh};
}

/// Carries a watched mesh among the ranks of the participant that maps.
MeshPost watched_post(const Takeover &takeover)
{
  return {takeover.folder, takeover.twin + "-watched", takeover.own_mesh};
}

/// The function that preCICE calls: the program's own, or else that of the MPI which preCICE has brought.
template <class Function>
Function *find_mpi(const Precice &precice, const char *name)
{
  void *found = dlsym(RTLD_DEFAULT, name);
  return reinterpret_cast<Function *>(found != nullptr ? found : dlsym(precice.library, name));
}

} // namespace

Session::Session(Participant participant, const std::string &path) : participant_(std::move(participant)), plan_(path)
{
  const io::XmlElement *configured =
      find_child(plan_.configuration.root(), "participant", {{"name", participant_.name}});
  for (const auto &[mapping, reason] : plan_.kept) {
    if (mapping->participant == configured && participant_.rank == 0) {
      say(fmt::format("{}: stays with preCICE, since {}", describe(*mapping), reason));
    }
  }
  if (plan_.takeovers.empty() || configured == nullptr) {
    participant_.construct(path);
    return;
  }
  const Outputs &outputs = outputs_.emplace(*configured, participant_, links_);
  for (const Takeover &takeover : plan_.takeovers) {
    if (takeover.provider == participant_.name) {
      posted_.push_back(received_post(takeover));
    } else if (takeover.participant == participant_.name && outputs.watches(takeover)) {
      posted_.push_back(watched_post(takeover));
    }
  }
  start_mpi();
  note_fixed_ports(plan_.configuration.root());
  greet();
  participant_.construct_from(rewrite(plan_));
  try {
    const auto record = [&](const std::string &mesh) -> SolverMesh & {
      return meshes_[mesh] = {participant_.precice.mesh_dimensions(self(), name_of(mesh))};
    };
    for (const MeshPost &post : posted_) {
      record(post.mesh);
    }
    for (const Takeover &takeover : plan_.takeovers) {
      if (takeover.participant == participant_.name) {
        links_.emplace_back(plan_, takeover, participant_, record(takeover.own_mesh));
      }
    }
  } catch (...) {
    participant_.precice.destroy(self());
    throw;
  }
}

/// Starts MPI if the solver has not. Otherwise preCICE would, and the greeting would then end MPI for good.
void Session::start_mpi()
{
  const auto is_started = find_mpi<int(int *)>(participant_.precice, "MPI_Initialized");
  if (int flag = 0; is_started != nullptr && is_started(&flag) == 0 && flag == 0) {
    owns_mpi_ = find_mpi<int(int *, char ***)>(participant_.precice, "MPI_Init")(nullptr, nullptr) == 0;
  }
}

/// Connects to the partners once, where they would connect without rbfmap. That finds one that was started without it,
/// and tells all that the files of earlier runs are gone.
void Session::greet()
{
  for (const MeshPost &post : posted_) {
    participant_.rank == 0 ? post.clear() : void();
  }
  const Precice &precice = participant_.precice;
  std::array<void *, 8> storage{}; // preCICE's class is one pointer
  const Participant greeter{{participant_}, precice, static_cast<void *>(storage.data())};
  greeter.construct_from(write_greeting(plan_));
  try {
    std::ignore = greeter.set_vertices(greeting_mesh(participant_.name), std::array{0.0, 0.0});
    precice.initialize(greeter.self);
  } catch (const std::runtime_error &error) {
    if (std::string_view(error.what()).find("different configuration") == std::string_view::npos) {
      throw std::runtime_error(fmt::format("preCICE cannot connect {}: {}", participant_.name, error.what()));
    }
    throw std::runtime_error(
        fmt::format("a partner of {} was started without rbfmap, or with another precice-config.xml. Start "
                    "every participant with \"rbfmap precice --\", also those that map nothing.",
                    participant_.name));
  }
  precice.destroy(greeter.self);
}

SolverMesh *Session::mesh(std::string_view name)
{
  const auto found = meshes_.find(name);
  return found != meshes_.end() && !is_initialized_ ? &found->second : nullptr;
}

bool Session::needs_cells(std::string_view mesh) const
{
  return std::ranges::any_of(plan_.takeovers, [&](const Takeover &takeover) {
    return takeover.needs_cells() && (takeover.own_mesh == mesh || takeover.received_mesh == mesh);
  });
}

void Session::set_up_links()
{
  // All twins come first, since preCICE cannot even connect with an empty one.
  for (Link &link : links_) {
    if (outputs_->watches(link.takeover)) {
      outputs_->find_watch_points(link, watched_post(link.takeover).receive());
    }
    link.place_twin(received_post(link.takeover).receive());
  }
  try {
    for (Link &link : links_) {
      link.set_up();
      link.flush();
    }
  } catch (const Error &error) {
    fail(error.what());
  }
}

void Session::initialize()
{
  if (!outputs_ || is_initialized_) {
    return participant_.precice.initialize(self());
  }
  for (const MeshPost &post : posted_) {
    post.send(meshes_.at(post.mesh), participant_.rank, participant_.size);
  }
  // The partners notice a failure only once they are connected.
  std::exception_ptr failure;
  try {
    set_up_links();
  } catch (const std::runtime_error &) {
    failure = std::current_exception();
  }
  try {
    participant_.precice.initialize(self());
  } catch (const std::runtime_error &) {
    failure = failure ? failure : std::current_exception();
  }
  is_initialized_ = true;
  for (const MeshPost &post : posted_) {
    post.withdraw(participant_.rank);
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  outputs_->amend();
}

void Session::advance(double step)
{
  for (Link &link : links_) {
    is_initialized_ ? link.flush() : void();
    link.forget();
  }
  participant_.precice.advance(self(), step);
  if (outputs_) {
    outputs_->amend();
  }
}

void Session::write(Name mesh, Name data, Ids ids, Numbers values)
{
  participant_.precice.write(self(), mesh, data, ids, values);
  for (Link &link : links_) {
    if (link.carries(text_of(mesh), text_of(data))) {
      link.write(std::string(text_of(data)), {ids.data, ids.size}, {values.data, values.size});
    }
  }
}

void Session::read(Name mesh, Name data, Ids ids, double time, Span<double> values)
{
  const auto link = std::ranges::find_if(
      links_, [&](const Link &one) { return one.takeover.is_read && one.carries(text_of(mesh), text_of(data)); });
  if (link == links_.end()) {
    return participant_.precice.read(self(), mesh, data, ids, time, values);
  }
  const std::vector<double> &all = link->read(std::string(text_of(data)), time);
  const auto components = static_cast<std::size_t>(participant_.precice.data_dimensions(self(), mesh, data));
  const auto is_known = [&](int id) { return id >= 0 && id * components < all.size(); };
  if (values.size != ids.size * components || !std::all_of(ids.data, ids.data + ids.size, is_known)) {
    fail(fmt::format("cannot read \"{}\" on {} into {} values for {} vertex IDs. Give {} for each, and the IDs from "
                     "setMeshVertices.",
                     text_of(data), text_of(mesh), values.size, ids.size, components));
  }
  for (std::size_t k = 0; k < ids.size; ++k) {
    std::copy_n(&all[ids.data[k] * components], components, values.data + k * components);
  }
}

void Session::finish() noexcept
{
  try {
    if (outputs_ && participant_.rank == 0) {
      outputs_->remove_series();
    }
  } catch (const std::exception &error) {
    std::fputs(error.what(), stderr);
  }
  links_.clear();
  if (std::exchange(owns_mpi_, false)) {
    find_mpi<int()>(participant_.precice, "MPI_Finalize")();
  }
}

} // namespace rbfmap::coupling
