#include "targets/capi/program/program.h"

#include <array>
#include <utility>

#include "tensor/convert.h"

namespace opvet::capi {

Argument Argument::literal(DType type, const void* value) {
  const auto* first = static_cast<const std::uint8_t*>(value);
  return {.type = type, .bytes = {first, first + size_of(type)}};
}

Argument Argument::number(DType type, long double real, double imaginary) {
  alignas(16) std::array<std::byte, 16> value{};
  const DType part = real_part(type);
  store_element(part, real, value.data());
  if (is_complex(type)) store_element(part, imaginary, value.data() + size_of(part));
  return literal(type, value.data());
}

Argument Argument::variable(std::string name, DType type) {
  return {.kind = Kind::variable, .type = type, .name = std::move(name)};
}

Argument Argument::address_of(std::string name, DType type) {
  return {.kind = Kind::variable_address, .type = type, .name = std::move(name)};
}

Argument Argument::buffer(std::size_t index, std::int64_t byte_offset) {
  return {.kind = Kind::buffer, .index = index, .offset = byte_offset};
}

Argument Argument::element(std::size_t index, DType type) {
  return {.kind = Kind::element, .type = type, .index = index};
}

Argument Argument::data(const void* first, std::size_t size, Place place) {
  const auto* start = static_cast<const std::uint8_t*>(first);
  return {.kind = Kind::data, .place = place, .bytes = {start, start + size}};
}

Argument Argument::pointer_array(std::vector<Argument> members, Place place) {
  for (std::size_t index = 0; index < members.size(); ++index)
    members[index].position = index * sizeof(void*);
  const std::size_t size = members.size() * sizeof(void*);
  return record(std::move(members), size, place);
}

Argument Argument::record(std::vector<Argument> members, std::size_t size, Place place) {
  return {.kind = Kind::record, .place = place, .members = std::move(members), .size = size};
}

Argument Argument::address_of_struct(std::string name, std::size_t size) {
  return {.kind = Kind::variable_address, .name = std::move(name), .size = size};
}

}  // namespace opvet::capi
