// Lets a process that has imported a framework outlive a run, and serve the next. A caller that starts many
// runs, as `opvet.check` does, holds a pair of sockets and names them in $OPVET_SHELF. The server's
// descriptors wait in there as an unread message, so the server ends when the caller does.
#pragma once

#include <optional>
#include <string>

#include "host/process.h"

namespace opvet {

struct ServerLink {
  Descriptor socket;
  Descriptor output;
};

// One that the same command started, in the same folder and environment.
std::optional<ServerLink> take_from_shelf(const Command& command);
// False when there is no shelf.
bool put_on_shelf(const Command& command, const ServerLink& link);

}  // namespace opvet
