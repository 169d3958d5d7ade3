#include "opvet/secure_c.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

errno_t memset_s(void* destination, size_t capacity, int value, size_t count) {
  if (destination == nullptr) return EINVAL;
  if (capacity == 0) return ERANGE;
  std::memset(destination, value, std::min(capacity, count));
  return count > capacity ? ERANGE : EOK;
}

errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count) {
  if (destination == nullptr || source == nullptr) return EINVAL;
  if (capacity == 0 || count > capacity) return ERANGE;
  std::memmove(destination, source, count);
  return EOK;
}

errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t count) {
  return memcpy_s(destination, capacity, source, count);
}

errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t count) {
  if (destination == nullptr || source == nullptr) return EINVAL;
  const size_t length = strnlen(source, count);
  if (length >= capacity) return ERANGE;
  std::memcpy(destination, source, length);
  destination[length] = 0;
  return EOK;
}

errno_t strcpy_s(char* destination, size_t capacity, const char* source) {
  return strncpy_s(destination, capacity, source, capacity);
}

errno_t strcat_s(char* destination, size_t capacity, const char* source) {
  if (destination == nullptr) return EINVAL;
  const size_t used = strnlen(destination, capacity);
  return strcpy_s(destination + used, capacity - used, source);
}

int vsnprintf_s(char* destination, size_t capacity, size_t count, const char* format, va_list arguments) {
  if (destination == nullptr || capacity == 0) return -1;
  const size_t most = std::min(capacity - 1, count);
  const int length = std::vsnprintf(destination, most + 1, format, arguments);
  return static_cast<size_t>(length) > most ? -1 : length;
}

int vsprintf_s(char* destination, size_t capacity, const char* format, va_list arguments) {
  return vsnprintf_s(destination, capacity, capacity, format, arguments);
}

int snprintf_s(char* destination, size_t capacity, size_t count, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsnprintf_s(destination, capacity, count, format, arguments);
  va_end(arguments);
  return length;
}

int sprintf_s(char* destination, size_t capacity, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const int length = vsprintf_s(destination, capacity, format, arguments);
  va_end(arguments);
  return length;
}
