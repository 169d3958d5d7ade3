#pragma once

// Errors become the reason for a refusal. Other levels are off, and their arguments are not evaluated, unless
// the build defines their macros again as OPVET_LOG.

#include <initializer_list>
#include <string>
#include <type_traits>

#include "opvet/types.h"

namespace opvet::op {

// Anything that a message about an invalid parameter is made of.
struct LogWord {
  LogWord(const char* value);
  LogWord(std::string value);
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number> || std::is_enum_v<Number>>>
  LogWord(Number value) : text(std::to_string(+value)) {}
  std::string text;
};

void log_error(const char* file, int line, const char* format, ...);
void log_note(const char* level, const char* file, int line, const char* format, ...);
void log_invalid(const char* file, int line, const char* what, std::initializer_list<LogWord> words);

}  // namespace opvet::op

enum { DLOG_DEBUG, DLOG_INFO, DLOG_WARN, DLOG_ERROR };
inline constexpr int32_t OP_MODULE_ID = 63;
inline constexpr int32_t OP = OP_MODULE_ID;
inline int32_t CheckLogLevel(int32_t /*module*/, int32_t level) { return level >= DLOG_ERROR ? 1 : 0; }
enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
inline int32_t AlogCheckDebugLevel(uint32_t /*module*/, int32_t level) { return CheckLogLevel(OP, level); }
#define AlogRecord(module, type, level, ...) \
  ((level) >= DLOG_ERROR ? OP_LOGE(module, __VA_ARGS__) : OPVET_NO_LOG())

#define likely(condition) (condition)
#define unlikely(condition) (condition)

#define OPVET_LOG(level, ...) opvet::op::log_note(level, __FILE__, __LINE__, __VA_ARGS__)
#define OPVET_NO_LOG(...) static_cast<void>(0)
#define OP_LOGD OPVET_NO_LOG
#define OP_LOGI OPVET_NO_LOG
#define OP_LOGW OPVET_NO_LOG
#define OP_EVENT OP_LOGI
#define OP_LOGE(source, ...) opvet::op::log_error(__FILE__, __LINE__, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT OP_LOGE
#define OP_LOGE_LIBOPAPI_REPORT OP_LOGE
#define OPS_REPORT_VECTOR_INNER_ERR OP_LOGE
#define OPS_REPORT_CUBE_INNER_ERR OP_LOGE
#define D_OP_LOGD OP_LOGD
#define D_OP_LOGI OP_LOGI
#define D_OP_LOGW OP_LOGW
#define D_OP_LOGE OP_LOGE
#define OpLogSub OPVET_NO_LOG
#define OpLogErrSub(module, level, ...) OP_LOGE(__VA_ARGS__)
// These repeat, for the runtime's user, what has been logged.
#define REPORT_INNER_ERR_MSG OPVET_NO_LOG
#define REPORT_PREDEFINED_ERR_MSG OPVET_NO_LOG

#define OP_CHECK_IF(condition, log, ...) \
  do {                                   \
    if (condition) {                     \
      log;                               \
      __VA_ARGS__;                       \
    }                                    \
  } while (0)

#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
  OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#define OPVET_INVALID(what, source, ...) opvet::op::log_invalid(__FILE__, __LINE__, what, {__VA_ARGS__})
#define OP_LOGE_FOR_INVALID_DTYPE(...) OPVET_INVALID("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_FOR_INVALID_FORMAT(...) OPVET_INVALID("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_FOR_INVALID_SHAPE(...) OPVET_INVALID("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) OPVET_INVALID("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON OP_LOGE_FOR_INVALID_SHAPEDIM
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON OP_LOGE_FOR_INVALID_SHAPEDIM
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) OPVET_INVALID("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) OPVET_INVALID("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON OP_LOGE_FOR_INVALID_TENSORNUM
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON OP_LOGE_FOR_INVALID_TENSORNUM
#define OP_LOGE_FOR_INVALID_VALUE(...) OPVET_INVALID("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) OPVET_INVALID("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) OPVET_INVALID("stride", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(...) OPVET_INVALID("attribute", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(...) OPVET_INVALID("input", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(...) OPVET_INVALID("node", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(...) OPVET_INVALID("setting", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG
#define OP_LOGE_FOR_FILE_PATH(...) OPVET_INVALID("file", __VA_ARGS__)
#define OP_LOGE_FOR_FILE_OPEN OP_LOGE_FOR_FILE_PATH
#define OP_LOGE_FOR_FILE_PARSE OP_LOGE_FOR_FILE_PATH
