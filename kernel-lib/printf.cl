// The helpers of passes/common/lower_printf.cpp. The layout is that of weft/abi/printf_buffer.h.

#include "builtin.h"

// Clang's extension, which the first line makes available.
#pragma OPENCL EXTENSION __cl_clang_function_pointers : begin
#pragma OPENCL EXTENSION __cl_clang_function_pointers : enable

typedef struct {
  ulong used, dropped;
  uint capacity, filled;
  global uint *printed;
  ulong (*begin)(global void *header, uint bytes);
  void (*end)(global void *header);
} PrintfHeader;

typedef __attribute__((address_space(4))) const char *GenericString;

HELPER void writeLittleEndian(global char *to, ulong value, uint size) {
  for (uint i = 0; i < size; ++i) to[i] = value >> 8 * i;
}

HELPER uint sizeOf(constant char *format) {
  uint bytes = 1;
  while (format[bytes - 1]) ++bytes;
  return bytes;
}

/// Returns the offset from the header of room for a record, or 0 if there is none.
HELPER ulong reserveInBuffer(global PrintfHeader *header, uint size) {
  const ulong used = __atomic_fetch_add(&header->used, size, memory_order_relaxed);
  if (used == 0 && header->printed) *header->printed = 1;
  if (used + size <= header->capacity) return sizeof(PrintfHeader) + used;
  if (used <= header->capacity) header->filled = used;
  __atomic_fetch_add(&header->dropped, 1, memory_order_relaxed);
  return 0;
}

/// Reserves a record, and writes its size and format. Returns the offset from the header at which
/// the arguments go, or 0 if there is no room.
HELPER ulong beginRecord(global PrintfHeader *header, constant char *format, uint argumentBytes,
                         bool canCallHost) {
  const uint formatBytes = sizeOf(format), size = sizeof(uint) + formatBytes + argumentBytes;
  const ulong offset =
      canCallHost && header->begin ? header->begin(header, size) : reserveInBuffer(header, size);
  if (!offset) return 0;

  global char *record = (global char *)header + offset;
  writeLittleEndian(record, size, sizeof(uint));
  for (uint i = 0; i < formatBytes; ++i) record[sizeof(uint) + i] = format[i];
  return offset + sizeof(uint) + formatBytes;
}

// These are overloadable, so that a card gets those with the prefix.
#define OVERLOADABLE __attribute__((overloadable))

OUT_OF_LINE OVERLOADABLE ulong __weft_printf_begin(global char *header, constant char *format,
                                                   uint argumentBytes) {
  return beginRecord((global PrintfHeader *)header, format, argumentBytes, true);
}

OUT_OF_LINE OVERLOADABLE ulong __ptx___weft_printf_begin(global char *header, constant char *format,
                                                         uint argumentBytes) {
  return beginRecord((global PrintfHeader *)header, format, argumentBytes, false);
}

OUT_OF_LINE OVERLOADABLE void __weft_printf_end(global char *header) {
  void (*const end)(global void *) = ((global PrintfHeader *)header)->end;
  if (end) end(header);
}

BUILTIN void __ptx___weft_printf_end(global char *header) {}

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
