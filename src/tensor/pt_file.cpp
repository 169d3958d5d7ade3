#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "tensor/file_formats.h"
#include "tensor/pickle.h"
#include "tensor/zip_file.h"

namespace opvet {
namespace {

using Kind = Pickle::Kind;
using Node = Pickle::Node;

constexpr int kDeepestNesting = 32;
constexpr std::size_t kLongestName = 1024;

struct TorchType {
  DType dtype;
  std::string_view global;  // In module torch: a storage class or, for newer types, the dtype.
};

constexpr std::array<TorchType, 19> kTorchTypes = {{
    {DType::float32, "FloatStorage"},
    {DType::float16, "HalfStorage"},
    {DType::bfloat16, "BFloat16Storage"},
    {DType::float64, "DoubleStorage"},
    {DType::int8, "CharStorage"},
    {DType::int16, "ShortStorage"},
    {DType::int32, "IntStorage"},
    {DType::int64, "LongStorage"},
    {DType::uint8, "ByteStorage"},
    {DType::boolean, "BoolStorage"},
    {DType::complex64, "ComplexFloatStorage"},
    {DType::complex128, "ComplexDoubleStorage"},
    {DType::uint16, "uint16"},
    {DType::uint32, "uint32"},
    {DType::uint64, "uint64"},
    {DType::complex32, "complex32"},
    {DType::float8_e5m2, "float8_e5m2"},
    {DType::float8_e4m3fn, "float8_e4m3fn"},
    {DType::float8_e8m0, "float8_e8m0fnu"},
}};

bool is_global(const Node& node, std::string_view module, std::string_view name) {
  return node.kind == Kind::global && node.module == module && node.text == name;
}

DType dtype_of(const Node& node) {
  for (const TorchType& type : kTorchTypes) {
    if (is_global(node, "torch", type.global)) return type.dtype;
  }
  throw UnknownElements("opvet does not know its dtype {:.64}.{:.64}", node.module, node.text);
}

// Finds the tensors in what torch.save wrote: one, or any nesting of lists and dicts of them.
class Checkpoint {
 public:
  explicit Checkpoint(const FileBytes& bytes) : entries_(read_zip(bytes)) {
    for (const ZipEntry& entry : entries_)
      by_name_[entry.name.substr(entry.name.find('/') + 1)] = &entry.content;
    big_endian_ = by_name_.contains("byteorder") && entry("byteorder").text() == "big";
    pickle_ = parse_pickle(entry("data.pkl").text());
    // Shared containers are visited once for each use, which a hostile file could make exponential.
    visits_left_ = entry("data.pkl").size();
  }

  std::vector<NamedTensor> tensors() && {
    collect(pickle_.nodes[pickle_.root], "", 0);
    return std::move(found_);
  }

 private:
  const FileBytes& entry(std::string_view name) const {
    const auto found = by_name_.find(name);
    if (found == by_name_.end()) throw Error("it has no entry {:.64}", name);
    return *found->second;
  }

  const Node& item(const Node& node, std::size_t index) const {
    if (index >= node.items.size()) throw Error("its pickle does not describe a tensor as torch.save does");
    return pickle_.nodes[node.items[index]];
  }

  static std::int64_t integer(const Node& node) {
    if (node.kind != Kind::integer) throw Error("its pickle has a size that is not an integer");
    return node.integer;
  }

  Shape integers(const Node& node) const {
    if (node.kind != Kind::sequence) throw Error("its pickle has sizes that are not a tuple");
    Shape numbers(node.items.size());
    for (std::size_t index = 0; index < numbers.size(); ++index) numbers[index] = integer(item(node, index));
    return numbers;
  }

  // Other metadata, such as torch_npu's notes on the layout that it had on the device, leaves the bytes
  // plain.
  bool is_lazy_view(const Node& metadata) const {
    return std::ranges::any_of(metadata.items, [&](std::size_t member) {
      return pickle_.nodes[member].text == "conj" || pickle_.nodes[member].text == "neg";
    });
  }

  Tensor rebuild(const Node& arguments, bool has_dtype) const {
    const Node& storage = item(item(arguments, 0), 0);
    const std::size_t metadata = has_dtype ? 7 : 6;
    if (arguments.items.size() > metadata && is_lazy_view(item(arguments, metadata))) {
      throw Error("it is a lazily conjugated or negated view; save tensor.resolve_conj().resolve_neg()");
    }
    return entry("data/" + std::string(item(storage, 2).text))
        .tensor(dtype_of(has_dtype ? item(arguments, 6) : item(storage, 1)), integers(item(arguments, 2)),
                integers(item(arguments, 3)), integer(item(arguments, 1)), big_endian_);
  }

  void collect_call(const Node& function, const Node& arguments, const std::string& name, int depth) {
    const auto is_helper = [&](std::string_view helper) {
      return is_global(function, "torch._utils", helper);
    };
    if (is_helper("_rebuild_tensor_v2") || is_helper("_rebuild_tensor_v3")) {
      found_.push_back(read_member(name, [&] { return rebuild(arguments, function.text.ends_with('3')); }));
    } else if (is_helper("_rebuild_parameter") || is_helper("_rebuild_parameter_with_state")) {
      collect(item(arguments, 0), name, depth + 1);
    } else if (is_global(function, "torch._tensor", "_rebuild_from_type_v2") && depth < kDeepestNesting) {
      collect_call(item(arguments, 0), item(arguments, 2), name, depth + 1);
    } else if (!is_global(function, "torch", "Size") && !is_global(function, "torch", "device")) {
      throw Error(
          "its pickle calls {:.64}.{:.64}; opvet reads dense tensors, lists and dicts, and runs nothing",
          function.module, function.text);
    }
  }

  void collect(const Node& node, const std::string& name, int depth) {
    if (depth > kDeepestNesting)
      throw Error("its containers are nested too deeply; the limit is {}", kDeepestNesting);
    if (name.size() > kLongestName) throw Error("a name in it passes the limit of {} bytes", kLongestName);
    if (visits_left_-- == 0) throw Error("its containers hold each other too many times over");
    const auto visit = [&](std::size_t index, std::string_view key) {
      collect(item(node, index), name.empty() ? std::string(key) : fmt::format("{}.{}", name, key),
              depth + 1);
    };
    const bool ordered = node.kind == Kind::call && is_global(item(node, 0), "collections", "OrderedDict");
    if (node.kind == Kind::mapping || ordered) {
      for (std::size_t index = ordered ? 2 : 0; index + 1 < node.items.size(); index += 2) {
        const Node& key = item(node, index);
        visit(index + 1, key.kind == Kind::text ? std::string(key.text.substr(0, kLongestName + 1))
                                                : std::to_string(key.integer));
      }
    } else if (node.kind == Kind::sequence) {
      for (std::size_t index = 0; index < node.items.size(); ++index) visit(index, std::to_string(index));
    } else if (node.kind == Kind::call) {
      collect_call(item(node, 0), item(node, 1), name, depth);
    }
  }

  std::vector<ZipEntry> entries_;
  std::map<std::string_view, const FileBytes*> by_name_;
  bool big_endian_ = false;
  Pickle pickle_;
  std::size_t visits_left_ = 0;
  std::vector<NamedTensor> found_;
};

std::string pickled_integer(std::int64_t value) {
  return "\x8a\x08" + std::string(reinterpret_cast<const char*>(&value), sizeof value);
}

std::string pickled_text(std::string_view text) {
  const auto length = static_cast<std::uint32_t>(text.size());
  return fmt::format("X{}{}", std::string_view(reinterpret_cast<const char*>(&length), sizeof length), text);
}

std::string pickled_tuple(const Shape& numbers) {
  std::string tuple = "(";
  for (const std::int64_t number : numbers) tuple += pickled_integer(number);
  return tuple + "t";
}

}  // namespace

std::vector<NamedTensor> parse_pt(const FileBytes& bytes) {
  if (bytes.text().starts_with('\x80')) {
    throw Error("it is a bare pickle, as PyTorch wrote before 1.6; save it again with torch.save");
  }
  return Checkpoint(bytes).tensors();
}

void write_pt(const std::filesystem::path& file, DType dtype, const Shape& shape, std::string_view elements) {
  const auto* type = std::find_if(kTorchTypes.begin(), kTorchTypes.end(),
                                  [dtype](const TorchType& known) { return known.dtype == dtype; });
  if (type == kTorchTypes.end()) throw Error("a .pt file cannot hold {}", name(dtype));
  const bool typed = type->global.ends_with("Storage");
  const std::string global = fmt::format("ctorch\n{}\n", type->global);
  const std::string storage =
      fmt::format("({}{}{}{}{}tQ", pickled_text("storage"),
                  typed ? global : "ctorch.storage\nUntypedStorage\n", pickled_text("0"), pickled_text("cpu"),
                  pickled_integer(element_count(shape) * (typed ? 1 : size_of(dtype))));
  const std::string pickle = fmt::format(
      "\x80\x02"
      "ctorch._utils\n_rebuild_tensor_v{}\n({}{}{}{}\x89"
      "ccollections\nOrderedDict\n)R{}tR.",
      typed ? 2 : 3, storage, pickled_integer(0), pickled_tuple(shape), pickled_tuple(checked_strides(shape)),
      typed ? "" : global);
  write_zip(file, {{"archive/data.pkl", pickle},
                   {"archive/byteorder", "little"},
                   {"archive/data/0", elements},
                   {"archive/version", "3\n"}});
}

}  // namespace opvet
