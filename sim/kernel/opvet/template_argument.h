#pragma once

// The host reads these lists, and names the one combination that a kernel is built with.

#include "../../host/include/opvet/kernel_types.h"
#include "c_types.h"

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)

template <int Code>
struct TypeFromId {
  using type = void;
};

#define OPVET_TYPE_OF_CODE(code, held) \
  template <>                          \
  struct TypeFromId<code> {            \
    using type = held;                 \
  };
OPVET_TYPE_OF_CODE(DT_BOOL, bool)
OPVET_TYPE_OF_CODE(DT_INT8, int8_t)
OPVET_TYPE_OF_CODE(DT_INT16, int16_t)
OPVET_TYPE_OF_CODE(DT_INT32, int32_t)
OPVET_TYPE_OF_CODE(DT_INT64, int64_t)
OPVET_TYPE_OF_CODE(DT_UINT8, uint8_t)
OPVET_TYPE_OF_CODE(DT_UINT16, uint16_t)
OPVET_TYPE_OF_CODE(DT_UINT32, uint32_t)
OPVET_TYPE_OF_CODE(DT_UINT64, uint64_t)
OPVET_TYPE_OF_CODE(DT_FLOAT16, half)
OPVET_TYPE_OF_CODE(DT_BF16, bfloat16_t)
OPVET_TYPE_OF_CODE(DT_FLOAT, float)
OPVET_TYPE_OF_CODE(DT_DOUBLE, double)
#undef OPVET_TYPE_OF_CODE
