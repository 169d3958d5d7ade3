// What python/opvet/_native.py calls. The two ship together, so this is not a public interface.
// Each function returns null, or words that last until the thread's next call.
#pragma once

#include <array>
#include <cstdint>
#include <exception>
#include <string>

#include "tensor/tensor.h"

// Its shape follows it in memory, and then its strides in elements.
struct OpvetTensor {
  std::array<char, 32> dtype;
  const void* data;
  std::int64_t rank;
};

namespace opvet {

Tensor borrowed(const OpvetTensor& view);

template <class Work>
const char* answer(bool* failed, const Work& work) {
  thread_local std::string words;
  try {
    words = work();
  } catch (const std::exception& error) {
    *failed = true;
    words = error.what();
  }
  return words.empty() ? nullptr : words.c_str();
}

}  // namespace opvet
