#pragma once

// The bounds-checked C functions of securec.h.

#include <cstdarg>
#include <cstddef>

using errno_t = int;
#define EOK 0
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

extern "C" {
errno_t memset_s(void* destination, size_t capacity, int value, size_t count);
errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count);
errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t count);
errno_t strcpy_s(char* destination, size_t capacity, const char* source);
errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t count);
errno_t strcat_s(char* destination, size_t capacity, const char* source);
// These give -1 when the text had to be cut.
int vsnprintf_s(char* destination, size_t capacity, size_t count, const char* format, va_list arguments);
int vsprintf_s(char* destination, size_t capacity, const char* format, va_list arguments);
int snprintf_s(char* destination, size_t capacity, size_t count, const char* format, ...);
int sprintf_s(char* destination, size_t capacity, const char* format, ...);
}
