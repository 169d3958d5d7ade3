#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tensor/tensor.h"

namespace opvet {

struct NamedTensor {
  std::string name;  // Empty for the only tensor of a file that gives it no name.
  Tensor tensor;
  std::string problem = {};  // Why it is absent: its elements are of a type that opvet lacks.
};

// Tensors from files are read-only.

// Whether the extension is that of a format that states its own dtypes and shapes.
bool is_tensor_file(const std::filesystem::path& file);
// Maps a .npy, .npz, .pt or .safetensors file. Nothing in it is executed. Throws Error.
std::vector<NamedTensor> read_tensor_file(const std::filesystem::path& file);
// The same, but a tensor of an unknown dtype only gets a `problem`.
std::vector<NamedTensor> read_tensor_file_in_part(const std::filesystem::path& file);
// One tensor that must have this dtype and element count; raw .bin files are read this way. Throws Error.
Tensor read_tensor_as(const std::filesystem::path& file, DType dtype, const Shape& shape);
// The extension picks the format: .npy, .npz, .pt, .safetensors, or raw bytes for anything else.
// Creates missing folders, and replaces a file in one step, since it may be mapped as an input. Throws Error.
void write_tensor_file(const std::filesystem::path& file, const Tensor& tensor);

}  // namespace opvet
