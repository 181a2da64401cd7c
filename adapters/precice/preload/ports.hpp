#pragma once

// The greeting and then the run listen on each fixed port. Linux holds a port for a minute after a connection has
// ended, unless both sockets have SO_REUSEADDR. preCICE does not set that option, so rbfmap does.

#include "precice/case/configuration.hpp"

#include <sys/socket.h>

namespace rbfmap::coupling
{

/// Notes the `port` of every element.
void note_fixed_ports(const io::XmlElement &element);

/// Before each `bind` of the process. Only a socket for a noted port is changed.
void share_fixed_port(int socket, const sockaddr *address, socklen_t length);

} // namespace rbfmap::coupling
