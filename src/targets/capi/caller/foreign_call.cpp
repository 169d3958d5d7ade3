#include "targets/capi/caller/foreign_call.h"

#include <ffi.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "tensor/convert.h"

namespace opvet::capi {
namespace {

static_assert(std::endian::native == std::endian::little, "narrow results are read from the low bytes");

// A pair of numbers travels as C's complex type does on x86-64 and AArch64.
ffi_type* ffi_type_of(DType type) {
  if (type == DType::float32) return &ffi_type_float;
  if (type == DType::float64) return &ffi_type_double;
  if (type == DType::complex64) return &ffi_type_complex_float;
  if (type == DType::complex128) return &ffi_type_complex_double;
  const bool is_signed = info(type).kind == NumberKind::signed_integer;
  switch (size_of(type)) {
    case 1: return is_signed ? &ffi_type_sint8 : &ffi_type_uint8;
    case 2: return is_signed ? &ffi_type_sint16 : &ffi_type_uint16;
    case 4: return is_signed ? &ffi_type_sint32 : &ffi_type_uint32;
    default: return is_signed ? &ffi_type_sint64 : &ffi_type_uint64;
  }
}

// The hooks take no context argument, so their report has to be static.
std::optional<Failure>& hook_report() {
  static std::optional<Failure> report;
  return report;
}

void note_hook(std::string_view routine, int argument) {
  hook_report() = Failure{.status = argument, .from_hook = true, .text = std::string(trim(routine))};
}

}  // namespace

Cell Cell::of(const void* pointer) {
  Cell cell;
  std::memcpy(cell.bytes.data(), static_cast<const void*>(&pointer), sizeof pointer);
  return cell;
}

void* Cell::pointer() const { return reinterpret_cast<void*>(integer()); }

std::int64_t Cell::integer() const {
  std::int64_t value = 0;
  std::memcpy(&value, (size_of(type) == 8 && is_integral(type) ? *this : as(DType::int64)).bytes.data(), 8);
  return value;
}

Cell Cell::as(DType wanted) const {
  if (wanted == type) return *this;
  Cell converted{.type = wanted};
  store_element(wanted, load_element(type, bytes.data()), converted.bytes.data());
  return converted;
}

Cell foreign_call(void* function, std::vector<Cell>& arguments, std::optional<DType> returns) {
  std::vector<ffi_type*> types;
  std::vector<void*> values;
  std::deque<std::vector<ffi_type*>> field_lists;
  std::deque<ffi_type> structs;
  for (Cell& argument : arguments) {
    if (!argument.fields.empty()) {
      std::vector<ffi_type*>& fields = field_lists.emplace_back(argument.fields.size() + 1);
      std::ranges::transform(argument.fields, fields.begin(), ffi_type_of);
      types.push_back(&structs.emplace_back(ffi_type{.type = FFI_TYPE_STRUCT, .elements = fields.data()}));
      values.push_back(argument.pointer());
      continue;
    }
    types.push_back(ffi_type_of(argument.type));
    values.push_back(argument.bytes.data());
  }
  ffi_cif interface{};
  if (ffi_prep_cif(&interface, FFI_DEFAULT_ABI, types.size(),
                   returns ? ffi_type_of(*returns) : &ffi_type_void, types.data()) != FFI_OK) {
    throw Error("libffi cannot make this call");
  }
  Cell result{.type = returns.value_or(kPointer)};
  ffi_call(&interface, FFI_FN(function), result.bytes.data(), values.data());
  return result;
}

std::optional<Failure> take_hook_report() { return std::exchange(hook_report(), std::nullopt); }

// The program exports these, so they take the place of the library's own, which print or exit.
extern "C" void xerbla_(const char* routine, const int* argument, int length) {
  note_hook({routine, strnlen(routine, std::clamp(length, 0, 32))}, *argument);
}

extern "C" void cblas_xerbla(int argument, const char* routine, const char* /*format*/, ...) {
  note_hook(routine, argument);
}

}  // namespace opvet::capi
