#pragma once

// The formats behind tensor_file.h, on bytes. All throw Error, in words that follow the file's name.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "tensor/file_bytes.h"
#include "tensor/tensor_file.h"

namespace opvet {

// It spoils one tensor, where any other Error spoils the file.
class UnknownElements : public Error {
 public:
  using Error::Error;
};

template <class Read>
NamedTensor read_member(std::string_view name, const Read& read) {
  try {
    return {std::string(name), read()};
  } catch (const UnknownElements& unknown) {
    return {std::string(name), {}, unknown.what()};
  }
}

// NumPy stores the types that it lacks as opaque bytes; `opaque_dtype` says what those are.
Tensor parse_npy(const FileBytes& bytes, std::optional<DType> opaque_dtype = {});
std::vector<NamedTensor> parse_npz(const FileBytes& bytes, std::optional<DType> opaque_dtype = {});
std::vector<NamedTensor> parse_pt(const FileBytes& bytes);
std::vector<NamedTensor> parse_safetensors(const FileBytes& bytes);

// What precedes the row-major elements.
std::string npy_header(DType dtype, const Shape& shape);
std::string safetensors_header(DType dtype, const Shape& shape);
void write_pt(const std::filesystem::path& file, DType dtype, const Shape& shape, std::string_view elements);

}  // namespace opvet
