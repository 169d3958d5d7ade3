// libacl_op_compiler.so: the operators of ops-info.json, run by their type.
#include <cstring>
#include <map>
#include <numeric>
#include <span>
#include <utility>
#include <variant>

#include "cann/stand_in.h"

namespace cann {
namespace {

constexpr int kUndefined = -1;
constexpr int kInt64 = 9;
constexpr int kEngineFailure = 500002;

// Its dims and format are the original ones until they are set.
struct Descriptor : aclTensor {
  std::string name;
  std::vector<std::byte> constant;
};

struct DataBuffer : Object {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
};

struct Attributes : Object {
  std::map<std::string, std::variant<bool, std::int64_t, float, std::string, Dims, std::vector<Dims>>> values;

  template <class Type>
  Type get(const std::string& name, const Type& otherwise) const {
    if (!values.contains(name)) return otherwise;
    if (!std::holds_alternative<Type>(values.at(name)))
      violation("an attribute has another type than its definition");
    return std::get<Type>(values.at(name));
  }
};

using Side = std::span<Descriptor* const>;

struct Engine {
  std::map<int, std::string> options;
  int queued = 0;
};

Engine& engine() {
  static Engine only;
  return only;
}

void destroy(const Object* object) {
  if (engine().queued > 0) violation("an object was destroyed while work was queued");
  delete object;
}

Side attached(int count, Descriptor** descriptors, DataBuffer** buffers) {
  for (int i = 0; i < count; ++i) {
    const bool absent = descriptors[i]->dtype == kUndefined;
    if (absent != (buffers[i]->data == nullptr) || absent != (descriptors[i]->format == kUndefined))
      violation("an absent input has no dtype, format or memory, and any other has all three");
    if (!absent && std::cmp_less(buffers[i]->bytes, descriptors[i]->count()))
      violation("a buffer is too small");
    descriptors[i]->data = buffers[i]->data;
  }
  return {descriptors, static_cast<std::size_t>(count)};
}

// y = (-)x * scale + shift + count + the sums of steps and blocks
void scale_shift(Side inputs, Descriptor& y, const Attributes& attributes) {
  if (inputs.size() != 3) violation("an absent input must keep its place");
  if (inputs[2]->constant.size() != 8 || inputs[2]->dtype != kInt64)
    violation("tiling reads an input that is no constant");
  std::int64_t added = 0;
  std::memcpy(&added, inputs[2]->constant.data(), sizeof added);
  std::vector<Dims> lists = attributes.get("blocks", std::vector<Dims>());
  lists.push_back(attributes.get("steps", Dims()));
  for (const Dims& list : lists) added = std::accumulate(list.begin(), list.end(), added);
  const float scale = attributes.get("scale", 1.0F) * (attributes.get("negate", false) ? -1.0F : 1.0F);
  const auto fault = attributes.get("fault", std::string());
  for (std::int64_t i = 0; i < y.count() - (fault == "drops_tail" ? 1 : 0); ++i) {
    const long double shift = inputs[1]->dtype == kUndefined ? 0 : inputs[1]->load(i);
    y.store(i, inputs[0]->load(i) * scale + shift + static_cast<long double>(added));
  }
  if (fault == "overruns") y.store(y.count(), 0);
  const std::string mode =
      "jit_" + engine().options[10] + "_" + engine().options[11] + std::to_string(deterministic_level());
  if (fault.starts_with("jit_") && fault != mode) y.store(0, 99);
}

void add_n(Side inputs, Descriptor& y, const Attributes& attributes) {
  if (attributes.get<std::int64_t>("N", 0) != std::ssize(inputs) ||
      inputs.back()->name != "x" + std::to_string(inputs.size() - 1))
    violation("the members of a list are numbered");
  for (std::int64_t i = 0; i < y.count(); ++i) {
    long double sum = 0;
    for (const Descriptor* x : inputs) sum += x->load(i);
    y.store(i, sum);
  }
}

void keep_positive(Side inputs, Descriptor& y, const Attributes& /*attributes*/) {
  y.dims = {0};
  for (std::int64_t i = 0; i < inputs[0]->count(); ++i) {
    if (inputs[0]->load(i) > 0) y.store(y.dims[0]++, inputs[0]->load(i));
  }
}

// It writes through its input, as such kernels do.
void assign_add(Side inputs, Descriptor& /*y*/, const Attributes& /*attributes*/) {
  for (std::int64_t i = 0; i < inputs[0]->count(); ++i)
    inputs[0]->store(i, inputs[0]->load(i) + inputs[1]->load(i));
}

int set(void* attributes, const char* name, auto value) {
  static_cast<Attributes*>(attributes)->values[name] = std::move(value);
  return 0;
}

}  // namespace

extern "C" {

int aclSetCompileopt(int option, const char* value) {
  engine().options[option] = value;
  return 0;
}

void* aclCreateTensorDesc(aclDataType dtype, int rank, const std::int64_t* dims, int format) {
  auto* made = new Descriptor;
  made->dtype = dtype;
  made->dims.assign(dims, dims + rank);
  made->format = format;
  return made;
}

int aclSetTensorFormat(void* descriptor, int format) {
  static_cast<Descriptor*>(descriptor)->format = format;
  return 0;
}

int aclSetTensorShape(void* descriptor, int rank, const std::int64_t* dims) {
  static_cast<Descriptor*>(descriptor)->dims.assign(dims, dims + rank);
  return 0;
}

void aclSetTensorDescName(void* descriptor, const char* name) {
  static_cast<Descriptor*>(descriptor)->name = name;
}

int aclSetTensorConst(void* descriptor, const std::byte* host, std::size_t bytes) {
  static_cast<Descriptor*>(descriptor)->constant.assign(host, host + bytes);
  return 0;
}

std::size_t aclGetTensorDescNumDims(void* descriptor) {
  return static_cast<Descriptor*>(descriptor)->dims.size();
}

int aclGetTensorDescDimV2(void* descriptor, std::size_t axis, std::int64_t* dim) {
  *dim = static_cast<Descriptor*>(descriptor)->dims.at(axis);
  return 0;
}

void* aclCreateDataBuffer(std::byte* data, std::size_t bytes) {
  auto* made = new DataBuffer;
  made->data = data;
  made->bytes = bytes;
  return made;
}

void* aclopCreateAttr() { return new Attributes; }
void aclDestroyTensorDesc(void* descriptor) { destroy(static_cast<Descriptor*>(descriptor)); }
void aclDestroyDataBuffer(void* buffer) { destroy(static_cast<DataBuffer*>(buffer)); }
void aclopDestroyAttr(void* attributes) { destroy(static_cast<Attributes*>(attributes)); }

int aclopSetAttrBool(void* to, const char* name, std::uint8_t value) { return set(to, name, value != 0); }
int aclopSetAttrInt(void* to, const char* name, std::int64_t value) { return set(to, name, value); }
int aclopSetAttrFloat(void* to, const char* name, float value) { return set(to, name, value); }
int aclopSetAttrString(void* to, const char* name, const char* value) {
  return set(to, name, std::string(value));
}
int aclopSetAttrListInt(void* to, const char* name, int count, const std::int64_t* first) {
  return set(to, name, Dims(first, first + count));
}

int aclopSetAttrListListInt(void* to, const char* name, int count, const int* lengths,
                            const std::int64_t** rows) {
  std::vector<Dims> lists(count);
  for (int i = 0; i < count; ++i) lists[i].assign(rows[i], rows[i] + lengths[i]);
  return set(to, name, lists);
}

int aclopCompileAndExecuteV2(const char* type, int input_count, void* input_descriptors, void* input_buffers,
                             int output_count, void* output_descriptors, void* output_buffers, void* given,
                             int engine_type, int compile_type, const char* path, aclrtStream stream) {
  if (engine_type != 0 || compile_type != 0 || path != nullptr)
    violation("only the system's engine has these operators");
  if (engine().options[0] != "must_keep_origin_dtype" || engine().options[14] != "00")
    violation("float32 would be computed in less");
  const auto side = [](int count, void* descriptors, void* buffers) {
    return attached(count, static_cast<Descriptor**>(descriptors), static_cast<DataBuffer**>(buffers));
  };
  const Side inputs = side(input_count, input_descriptors, input_buffers);
  Descriptor* output = side(output_count, output_descriptors, output_buffers)[0];
  const auto* attributes = static_cast<const Attributes*>(given);
  if (attributes->get("fault", std::string()) == "refuses") return refuse(kEngineFailure, "tiling failed");
  const std::map<std::string, void (*)(Side, Descriptor&, const Attributes&)> kernels = {
      {"ScaleShift", scale_shift},
      {"AddN", add_n},
      {"KeepPositive", keep_positive},
      {"AssignAdd", assign_add}};
  ++engine().queued;
  return enqueue(stream, [=, kernel = kernels.at(type), kept = std::vector(inputs.begin(), inputs.end())] {
    --engine().queued;
    kernel(kept, *output, *attributes);
  });
}
}

}  // namespace cann
