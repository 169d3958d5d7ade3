// A CANN that runs on the host and is as strict as the real one. A caller that breaks a rule is aborted.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "aclnn/aclnn_base.h"

namespace cann {

using Dims = std::vector<std::int64_t>;

inline constexpr int kNullPointer = 161001;
inline constexpr int kInvalid = 161002;

// Ends a kernel; the next synchronise returns the status.
struct KernelFault {
  int status;
};

[[noreturn]] void violation(const char* rule);
// Keeps the text for aclGetRecentErrMsg, and returns the status.
int refuse(int status, const std::string& text);
// Where a kernel reaches device memory, which the host cannot read at its own address. Throws KernelFault.
std::byte* reach(const void* device, std::size_t bytes);
// ACL_OPT_DETERMINISTIC, as the process and its context both have it.
std::int64_t deterministic_level();
// The work runs at the next synchronise.
int enqueue(aclrtStream stream, std::function<void()> work);

using Kernel = std::function<void(std::byte* workspace)>;
int first_phase(std::uint64_t bytes, Kernel kernel, std::uint64_t* size, aclOpExecutor** executor);
int second_phase(void* workspace, std::uint64_t size, aclOpExecutor* executor, aclrtStream stream);

// Knows whether it is alive, so that a leak or a second destruction shows.
struct Object {
  Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object();
};

template <class Item>
struct Sequence : Object {
  std::vector<Item> items;
};

}  // namespace cann

struct aclTensor : cann::Object {
  cann::Dims dims;
  cann::Dims strides;
  std::int64_t offset = 0;
  aclDataType dtype = 0;
  int format = 0;
  std::byte* data = nullptr;

  std::int64_t count() const;
  cann::Dims index_of(std::int64_t flat) const;
  // In elements from `data`. The index is broadcast to this tensor.
  std::int64_t position(const cann::Dims& index) const;
  long double load(std::int64_t at) const;
  void store(std::int64_t at, long double value) const;
};

struct aclScalar : cann::Object {
  long double value = 0;
};
struct aclTensorList : cann::Sequence<const aclTensor*> {};
struct aclScalarList : cann::Sequence<const aclScalar*> {};
struct aclIntArray : cann::Sequence<std::int64_t> {};
struct aclFloatArray : cann::Sequence<float> {};
struct aclBoolArray : cann::Sequence<bool> {};

#define SECOND_PHASE(name)                                                                                   \
  extern "C" aclnnStatus name(void* workspace, uint64_t size, aclOpExecutor* executor, aclrtStream stream) { \
    return cann::second_phase(workspace, size, executor, stream);                                            \
  }
