#pragma once

// Tiling data that is declared by macros. The kernel's struct is generated from these declarations.

#include <memory>
#include <type_traits>

#include "opvet/registry.h"

namespace optiling {

class TilingDef {
 public:
  struct Field {
    const char* name;
    char kind;      // 'i', 'u', 'f', or 's' for another TilingDef.
    size_t size;    // Of one element.
    size_t count;   // 0 unless it is an array.
    size_t offset;  // In this object. The saved form packs the fields with natural alignment.
  };

  explicit TilingDef(const char* name);
  TilingDef(const TilingDef& other);
  // The vendor's two objects then share their memory, so from now on each setter writes to `other` too.
  TilingDef& operator=(const TilingDef& other);
  ~TilingDef();

  size_t GetDataSize() const;
  void SaveToBuffer(void* buffer, size_t capacity) const;
  // From now on each setter writes there too.
  void SetDataPtr(void* buffer);

  const char* struct_name() const { return name_; }
  // C++ for this struct and those inside it, each once.
  std::string kernel_declaration() const;

 protected:
  void write_through(const void* member, size_t size) const;
  template <class T>
  bool declare_field(const char* name, const T* member, size_t count) {
    constexpr char kNumber = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : 'u';
    return add_field({name, std::is_base_of_v<TilingDef, T> ? 's' : kNumber, sizeof(T), count, 0}, member);
  }

 private:
  bool add_field(Field field, const void* member);
  const TilingDef& nested(const Field& field) const;
  static size_t start_of(const Field& field, size_t end_of_last);
  // Returns the size, and writes the fields unless `buffer` is null.
  size_t pack(unsigned char* buffer) const;

  const char* name_;
  std::vector<Field> fields_;
  unsigned char* buffer_ = nullptr;
  std::shared_ptr<TilingDef*> self_;
  std::weak_ptr<TilingDef*> assigned_from_;
};

}  // namespace optiling

namespace opvet::op {
// `owner` is an operator's type, or "Type_KEY" for one tiling key.
bool add_tiling_struct(const char* owner, const optiling::TilingDef& example);
}  // namespace opvet::op

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define BEGIN_TILING_DATA_DEF(name)           \
  class name : public ::optiling::TilingDef { \
   public:                                    \
    name() : ::optiling::TilingDef(#name) {}

#define TILING_DATA_FIELD_DEF(type, name)                 \
  void set_##name(type value) {                           \
    this->name##_ = value;                                \
    write_through(&this->name##_, sizeof(this->name##_)); \
  }                                                       \
  type get_##name() const { return name##_; }             \
  type name##_{};                                         \
  bool opvet_declared_##name = declare_field(#name, &name##_, 0);

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                      \
  void set_##name(const type* values) {                                   \
    for (size_t index = 0; index < static_cast<size_t>(count); ++index) { \
      name##_[index] = values[index];                                     \
    }                                                                     \
    write_through(&this->name##_, sizeof(this->name##_));                 \
  }                                                                       \
  type* get_##name() const { return const_cast<type*>(name##_); }         \
  type name##_[count]{};                                                  \
  bool opvet_declared_##name = declare_field(#name, name##_, count);

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) \
  type name;                                     \
  bool opvet_declared_##name = declare_field(#name, &name, 0);

#define END_TILING_DATA_DEF \
  }                         \
  ;

#define REGISTER_TILING_DATA_CLASS(owner, name) \
  [[maybe_unused]] static const bool OPVET_REGISTRATION = opvet::op::add_tiling_struct(#owner, name());
// NOLINTEND(bugprone-macro-parentheses)
