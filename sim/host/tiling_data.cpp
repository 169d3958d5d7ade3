#include "opvet/tiling_data.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "node.h"
#include "opvet/base/math.h"
#include "opvet/log.h"

namespace optiling {
namespace {

constexpr size_t kStructAlignment = 8;

}  // namespace

TilingDef::TilingDef(const char* name) : name_(name), self_(std::make_shared<TilingDef*>(this)) {}

// A copy shares the memory too, so a function may fill tiling data that it is given by value.
TilingDef::TilingDef(const TilingDef& other)
    : name_(other.name_), fields_(other.fields_), self_(std::make_shared<TilingDef*>(this)) {
  *this = other;
}

TilingDef& TilingDef::operator=(const TilingDef& other) {
  if (this == &other) return *this;
  buffer_ = other.buffer_;
  assigned_from_ = other.assigned_from_.expired() ? other.self_ : other.assigned_from_.lock();
  return *this;
}

TilingDef::~TilingDef() = default;

bool TilingDef::add_field(Field field, const void* member) {
  field.offset = static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
  fields_.push_back(field);
  return true;
}

const TilingDef& TilingDef::nested(const Field& field) const {
  return *reinterpret_cast<const TilingDef*>(reinterpret_cast<const char*>(this) + field.offset);
}

size_t TilingDef::start_of(const Field& field, size_t end_of_last) {
  return Ops::Base::CeilAlign(end_of_last, field.kind == 's' ? kStructAlignment : field.size);
}

void TilingDef::SetDataPtr(void* buffer) {
  buffer_ = static_cast<unsigned char*>(buffer);
  size_t end = 0;
  for (const Field& field : fields_) {
    end = start_of(field, end);
    if (field.kind == 's') const_cast<TilingDef&>(nested(field)).SetDataPtr(buffer_ + end);
    end += field.kind == 's' ? nested(field).GetDataSize() : field.size * std::max<size_t>(field.count, 1);
  }
}

void TilingDef::write_through(const void* member, size_t size) const {
  if (const std::shared_ptr<TilingDef*> other = assigned_from_.lock()) {
    const std::ptrdiff_t offset = static_cast<const char*>(member) - reinterpret_cast<const char*>(this);
    std::memmove(reinterpret_cast<char*>(*other) + offset, member, size);
  }
  if (buffer_ != nullptr) pack(buffer_);
}

size_t TilingDef::pack(unsigned char* buffer) const {
  size_t end = 0;
  for (const Field& field : fields_) {
    end = start_of(field, end);
    unsigned char* place = buffer == nullptr ? nullptr : buffer + end;
    if (field.kind == 's') {
      end += nested(field).pack(place);
      continue;
    }
    const size_t bytes = field.size * std::max<size_t>(field.count, 1);
    if (place != nullptr) std::memcpy(place, reinterpret_cast<const char*>(this) + field.offset, bytes);
    end += bytes;
  }
  return Ops::Base::CeilAlign(end, kStructAlignment);
}

size_t TilingDef::GetDataSize() const { return pack(nullptr); }

void TilingDef::SaveToBuffer(void* buffer, size_t capacity) const {
  if (GetDataSize() > capacity) {
    OP_LOGE(name_, "%s needs %zu bytes, and the buffer has %zu", name_, GetDataSize(), capacity);
    return;
  }
  pack(static_cast<unsigned char*>(buffer));
}

std::string TilingDef::kernel_declaration() const {
  std::string inner;
  std::string members;
  for (const Field& field : fields_) {
    std::string type = fmt::format("{}int{}_t", field.kind == 'u' ? "u" : "", field.size * 8);
    if (field.kind == 'f') type = field.size == sizeof(float) ? "float" : "double";
    if (field.kind == 's') {
      inner += nested(field).kernel_declaration();
      // The library's own structs are declared already, with less alignment.
      type = fmt::format("alignas({}) {}", kStructAlignment, nested(field).name_);
    }
    members += fmt::format("  {} {}{};\n", type, field.name,
                           field.count > 0 ? fmt::format("[{}]", field.count) : "");
  }
  return fmt::format(
      "{0}#ifndef OPVET_DECLARED_{1}\n#define OPVET_DECLARED_{1}\nstruct alignas({2}) {1} "
      "{{\n{3}}};\n#endif\n",
      inner, name_, kStructAlignment, members);
}

}  // namespace optiling

bool opvet::op::add_tiling_struct(const char* owner, const optiling::TilingDef& example) {
  ambient().registry->tiling_structs[owner] = {example.struct_name(), example.kernel_declaration()};
  return true;
}
