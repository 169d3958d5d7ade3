#pragma once

// The host's reading of a kernel's template declarations. Which combinations have a kernel is read from the
// kernel's own source, so the selections mean nothing here.

#include "opvet/kernel_types.h"
#include "opvet/template_key.h"

#define ASCENDC_TPL_UI_RANGE opvet::op::kRanges
#define ASCENDC_TPL_UI_LIST opvet::op::kList
#define ASCENDC_TPL_UI_MIX opvet::op::kRangesThenList
#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define INVALID_TILING_KEY opvet::op::kInvalidKey

#define OPVET_TEMPLATE_PARAMETER(name, kind, bits, ...)                    \
  opvet::op::TemplateParameter {                                           \
    #name, opvet::op::TemplateParameter::Kind::kind, bits, { __VA_ARGS__ } \
  }
// The key holds a code as it is, so the host has no use for the list of them.
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) OPVET_TEMPLATE_PARAMETER(name, data_type, 8, )
#define ASCENDC_TPL_DTYPE_DECL(name, ...) OPVET_TEMPLATE_PARAMETER(name, code, 8, )
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_BOOL_DECL(name, ...) OPVET_TEMPLATE_PARAMETER(name, code, 1, )
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) OPVET_TEMPLATE_PARAMETER(name, number, bits, __VA_ARGS__)

#define ASCENDC_TPL_ARGS_DECL(type, ...) \
  static const opvet::op::TemplateParameters g_tilingDeclareParams { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...)

#define GET_TPL_TILING_KEY(...) opvet::op::encode_key(g_tilingDeclareParams, {__VA_ARGS__})
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
