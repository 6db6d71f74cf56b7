// The helpers of passes/common/lower_printf.cpp. The layout is that of weft/printf_buffer.h.

#include "builtin.h"

typedef struct {
  uint used;
  uint capacity;
} PrintfHeader;

typedef __attribute__((address_space(4))) const char *GenericString;

HELPER void writeLittleEndian(global char *to, ulong value, uint size) {
  for (uint i = 0; i < size; ++i) to[i] = value >> 8 * i;
}

/// Reserves a record, and writes its size and format. Returns the offset from the buffer's start
/// at which the arguments go, or 0 if there is no room.
OUT_OF_LINE uint __weft_printf_begin(global PrintfHeader *header, constant char *format,
                                     uint argumentBytes) {
  uint formatBytes = 1;
  while (format[formatBytes - 1]) ++formatBytes;
  const uint size = sizeof(uint) + formatBytes + argumentBytes;

  uint used = __atomic_load_n(&header->used, memory_order_relaxed);
  do {
    if (size > header->capacity - used) return 0;
  } while (!__atomic_compare_exchange_n(&header->used, &used, used + size, true,
                                        memory_order_relaxed, memory_order_relaxed));

  global char *record = (global char *)(header + 1) + used;
  writeLittleEndian(record, size, sizeof(uint));
  for (uint i = 0; i < formatBytes; ++i) record[sizeof(uint) + i] = format[i];
  return sizeof(PrintfHeader) + used + sizeof(uint) + formatBytes;
}

/// Whether `c` is a flag, or part of a width, precision, vector specifier or length.
HELPER bool continuesConversion(char c) {
  return c == '-' || c == '+' || c == ' ' || c == '#' || c == '.' || (c >= '0' && c <= '9') ||
         c == 'v' || c == 'h' || c == 'l';
}

/// The letter of the conversion that takes argument `index`, or NUL if there is none.
HELPER char conversionOf(constant char *format, uint index) {
  for (; *format; ++format) {
    if (*format != '%') continue;
    do ++format;
    while (continuesConversion(*format));
    if (!*format || (*format != '%' && index-- == 0)) break;
  }
  return *format;
}

/// The length of `pointer` as a string if the format takes argument `index` with `%s`, else -1.
OUT_OF_LINE int __weft_printf_string_length(constant char *format, uint index,
                                            GenericString pointer) {
  if (conversionOf(format, index) != 's' || !(uintptr_t)pointer) return -1;
  int length = 0;
  while (pointer[length]) ++length;
  return length;
}

/// Writes `length` characters, or the address itself if `length` is -1.
OUT_OF_LINE void __weft_printf_write_pointer(global char *to, GenericString pointer, int length) {
  if (length < 0) writeLittleEndian(to, (uintptr_t)pointer, sizeof(uintptr_t));
  for (int i = 0; i < length; ++i) to[i] = pointer[i];
}
