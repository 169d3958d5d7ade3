#pragma once

// What the host program and the library share: the state behind a context, and what a library registers.

#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "opvet/definition.h"

namespace opvet::op {

struct Implementation {
  ops::OpDef (*define)(const char* type) = nullptr;
  gert::OpImplRegisterV2::InferShapeKernelFunc infer_shape = nullptr;
  gert::OpImplRegisterV2::InferShapeRangeKernelFunc infer_range = nullptr;
  gert::OpImplRegisterV2::InferDataTypeKernelFunc infer_type = nullptr;
  gert::OpImplRegisterV2::TilingKernelFunc tile = nullptr;
  gert::OpImplRegisterV2::TilingParseFunc parse = nullptr;
  void* (*create_compile_info)() = nullptr;
  void (*destroy_compile_info)(void*) = nullptr;
  std::deque<ops::OpAttrDef> private_attributes;
  std::set<int> values_needed;
  std::set<int> shapes_from_data;
};

struct TilingStruct {
  std::string name;
  std::string declaration;
};

struct Registry {
  std::map<std::string, Implementation> operators;
  std::map<std::string, TilingStruct> tiling_structs;  // By owner.
};

// What the vendor's API reaches without a context, and so must be global.
struct Ambient {
  Registry* registry = nullptr;  // Of the library that is being loaded.
  fe::PlatFormInfos platform;
  std::vector<std::string> errors;
};
Ambient& ambient();

struct Bounds {
  gert::Tensor least;
  gert::Tensor most;
  gert::Range<gert::Shape> shapes{&least.GetShape().MutableOriginShape(),
                                  &most.GetShape().MutableOriginShape()};
  gert::TensorRange tensors{&least, &most};
};

// The inputs or the outputs of a node.
struct Side {
  std::vector<gert::AnchorInstanceInfo> parameters;
  std::vector<gert::Tensor> tensors;
  std::vector<std::unique_ptr<Bounds>> bounds;  // One per tensor, or none.
};

inline constexpr std::size_t kTilingCapacity = 64 << 10;

struct Node {
  std::string type;
  Side inputs;
  Side outputs;
  gert::RuntimeAttrs attributes;
  bool deterministic = false;

  void* compile_info = nullptr;
  std::vector<unsigned char> tiling_bytes = std::vector<unsigned char>(kTilingCapacity);
  gert::TilingData tiling{tiling_bytes.data(), kTilingCapacity};
  uint64_t key = 0;
  uint32_t block_dim = 0;
  std::vector<size_t> workspaces;
};

}  // namespace opvet::op
