#include "precice/preload/session.hpp"

#include "precice/case/rewrite.hpp"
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
  return {takeover.folder, takeover.twin};
}

/// Among the ranks of the participant that maps.
MeshPost watched_post(const Takeover &takeover)
{
  return {takeover.folder, takeover.twin + "-watched"};
}

/// The function that preCICE calls: the program's own, or else that of the MPI which preCICE has brought.
template <class Function>
Function *find_mpi(const Precice &precice, const char *name)
{
  void *found = dlsym(RTLD_DEFAULT, name);
  return reinterpret_cast<Function *>(found != nullptr ? found : dlsym(precice.library, name));
}

} // namespace

Session::Session(const Precice &precice, void *self, Identity identity, const std::string &path)
    : identity_(std::move(identity)), participant_{precice, self}, plan_(path)
{
  const io::XmlElement *configured = find_named(plan_.configuration.root(), "participant", identity_.name);
  for (const auto &[mapping, reason] : plan_.kept) {
    if (mapping->participant == configured && identity_.rank == 0) {
      say(fmt::format("{}: stays with preCICE, since {}", describe(*mapping), reason));
    }
  }
  if (plan_.takeovers.empty() || configured == nullptr) {
    participant_.construct(identity_, path);
    return;
  }
  const Outputs &outputs = outputs_.emplace(*configured, identity_, participant_, links_);
  for (const Takeover &takeover : plan_.takeovers) {
    if (takeover.provider == identity_.name) {
      posted_.push_back({received_post(takeover), takeover.received_mesh});
    } else if (takeover.participant == identity_.name && outputs.watches(takeover)) {
      posted_.push_back({watched_post(takeover), takeover.own_mesh});
    }
  }
  start_mpi();
  note_fixed_ports(plan_.configuration.root());
  greet();
  participant_.construct_from(identity_, rewrite(plan_));
  try {
    const auto record = [&](const std::string &mesh) {
      meshes_[mesh].dimensions = precice.mesh_dimensions(self, name_of(mesh));
    };
    for (const Posted &posted : posted_) {
      record(posted.mesh);
    }
    for (const Takeover &takeover : plan_.takeovers) {
      if (takeover.participant == identity_.name) {
        record(takeover.own_mesh);
        links_.emplace_back(plan_, takeover, identity_, participant_);
      }
    }
  } catch (...) {
    precice.destroy(self);
    throw;
  }
}

/// If the solver has not, preCICE would, and the greeting would then end MPI for good.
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
  for (const Posted &posted : posted_) {
    identity_.rank == 0 ? posted.post.clear() : void();
  }
  const Precice &precice = participant_.precice;
  std::array<void *, 8> storage{}; // preCICE's class is one pointer
  const Participant greeter{precice, static_cast<void *>(storage.data())};
  greeter.construct_from(identity_, write_greeting(plan_));
  try {
    std::ignore = greeter.set_vertices(greeting_mesh(identity_.name), std::array{0.0, 0.0});
    precice.initialize(greeter.self);
  } catch (const std::runtime_error &error) {
    if (std::string_view(error.what()).find("different configuration") == std::string_view::npos) {
      throw std::runtime_error(fmt::format("preCICE cannot connect {}: {}", identity_.name, error.what()));
    }
    throw std::runtime_error(
        fmt::format("a partner of {} was started without rbfmap, or with another precice-config.xml. Start "
                    "every participant with \"rbfmap precice --\", also those that map nothing.",
                    identity_.name));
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
  std::vector<SolverMesh> twins;
  for (Link &link : links_) {
    const SolverMesh &own = meshes_.at(link.takeover.own_mesh);
    SolverMesh received{own.dimensions};
    for (const SolverMesh &part : received_post(link.takeover).receive()) {
      received.append(part);
    }
    if (outputs_->watches(link.takeover)) {
      outputs_->find_watch_points(link, watched_post(link.takeover).receive());
    }
    twins.push_back(link.place_twin(own, std::move(received)));
  }
  try {
    for (std::size_t k = 0; k < twins.size(); ++k) {
      links_[k].set_up(meshes_.at(links_[k].takeover.own_mesh), twins[k]);
      links_[k].flush();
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
  for (const auto &[post, mesh] : posted_) {
    post.send(meshes_.at(mesh), identity_.rank, identity_.size);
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
  for (const Posted &posted : posted_) {
    posted.post.withdraw(identity_.rank);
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
      link.write(std::string(text_of(data)), {ids.data, ids.size}, {values.data, values.size},
                 meshes_.at(link.takeover.own_mesh).size());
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
    if (outputs_ && identity_.rank == 0) {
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
