#include "precice/preload/ports.hpp"

#include <netinet/in.h>

#include <array>
#include <atomic>

namespace rbfmap::coupling
{
namespace
{

std::array<std::atomic<bool>, 1 << 16> is_fixed_port{};

} // namespace

void note_fixed_ports(const io::XmlElement &element)
{
  if (const double port = read_number(value_of(element, "port")).value_or(0);
      port >= 1 && port < is_fixed_port.size()) {
    is_fixed_port[static_cast<std::size_t>(port)] = true;
  }
  for (const io::XmlElement &child : element.children) {
    note_fixed_ports(child);
  }
}

void share_fixed_port(int socket, const sockaddr *address, socklen_t length)
{
  if (address != nullptr && length >= sizeof(sockaddr_in) && address->sa_family == AF_INET &&
      is_fixed_port[ntohs(reinterpret_cast<const sockaddr_in *>(address)->sin_port)]) {
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  }
}

} // namespace rbfmap::coupling
