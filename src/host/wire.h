#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>

#include "host/process.h"
#include "tensor/tensor.h"

// What both ends of a host's socket agree on. python/opvet/host/channel.py is the third party to it.
namespace opvet {

// `type` is SOCK_STREAM or SOCK_SEQPACKET.
Pipe make_socket_pair(int type);

// False when the other end has gone.
bool send_message(int socket, const nlohmann::json& message);

// One packet that carries at most four descriptors. False when the other end has gone.
bool send_with_descriptors(int socket, std::span<const std::byte> body, std::span<const int> descriptors);
// Those of the next packet, without waiting for one.
std::vector<Descriptor> take_with_descriptors(int socket, std::span<std::byte> body);

// Collects a stream's bytes into messages.
class MessageBuffer {
 public:
  // One read. False when the other end has gone.
  bool fill(int socket);
  // False until a whole message is there.
  bool take(nlohmann::json& message);

 private:
  std::string bytes_;
};

nlohmann::json slot_json(const Storage& storage);
// The tensor lies in an arena.
nlohmann::json tensor_json(const Tensor& tensor);
// Throws Error unless the tensor lies inside the slot of `storage`.
Tensor tensor_in_slot(const nlohmann::json& tensor, std::shared_ptr<const Storage> storage);

}  // namespace opvet
