#include "api/memory.h"

#include <bit>

namespace weft {

void checkFlags(cl_mem_flags flags, cl_mem_flags allowed) {
  if (flags & ~allowed)
    throw Error(CL_INVALID_VALUE, "the flags {} are not allowed here",
                namesOf("CL_MEM_", flags & ~allowed));
  for (const cl_mem_flags exclusive :
       {kernelAccess, hostAccess, cl_mem_flags{CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR},
        cl_mem_flags{CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR}})
    if (std::popcount(flags & exclusive) > 1)
      throw Error(CL_INVALID_VALUE, "the flags {} exclude each other",
                  namesOf("CL_MEM_", flags & exclusive));
}

cl_mem_flags inheritFlags(cl_mem_flags flags, cl_mem_flags parent) {
  checkFlags(flags, kernelAccess | hostAccess);
  const auto inherit = [&](cl_mem_flags group, bool mayDiffer) {
    if (!(flags & group))
      flags |= parent & group;
    else if (!mayDiffer && (flags & group) != (parent & group))
      throw Error(CL_INVALID_VALUE, "the flag {} allows what the parent's {} forbids",
                  namesOf("CL_MEM_", flags & group), namesOf("CL_MEM_", parent & group));
  };
  inherit(kernelAccess, !(parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)));
  inherit(hostAccess, !(parent & hostAccess) || (flags & CL_MEM_HOST_NO_ACCESS));
  return flags | (parent & hostMemory);
}

void checkHostPointer(cl_mem_flags flags, const void *hostPointer) {
  if (const bool wanted = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
      wanted != (hostPointer != nullptr))
    throw Error(CL_INVALID_HOST_PTR, "host_ptr is {} CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR",
                wanted ? "null despite" : "given without");
}

cl_ulong allocationLimit(const Context &context) {
  cl_ulong limit = 0;
  for (const Device *device : context.devices())
    limit = std::max(limit, device->properties().maxAllocationBytes);
  return limit;
}

Buffer &bufferOf(const Queue &queue, cl_mem handle) {
  Buffer &buffer = Buffer::from(handle);
  if (buffer.image())
    throw Error(CL_INVALID_MEM_OBJECT, "the memory object is an image, not a buffer");
  return queue.context().own(buffer);
}

Buffer &hostReadable(Buffer &buffer) {
  if (!(buffer.flags() & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))) return buffer;
  throw Error(CL_INVALID_OPERATION, "the memory object's flags forbid the host to read it");
}

Buffer &hostWritable(Buffer &buffer) {
  if (!(buffer.flags() & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))) return buffer;
  throw Error(CL_INVALID_OPERATION, "the memory object's flags forbid the host to write it");
}

void checkRange(const Buffer &buffer, size_t offset, size_t size) {
  if (offset > buffer.size() || size > buffer.size() - offset)
    throw Error(CL_INVALID_VALUE, "{} bytes at offset {} do not fit in a buffer of {}", size,
                offset, buffer.size());
}

Box rowIn(Buffer &buffer, size_t offset, size_t size) {
  checkRange(buffer, offset, size);
  return {buffer, offset};
}

Box rowAt(const void *pointer) { return {{}, reinterpret_cast<size_t>(required(pointer, "ptr"))}; }

Size3 extentOf(const size_t *region) {
  const Size3 extent{required(region, "region")[0], region[1], region[2]};
  if (std::ranges::count(extent, 0)) throw Error(CL_INVALID_VALUE, "the region has a size of 0");
  return extent;
}

size_t multiplyAdd(size_t a, size_t b, size_t sum) {
  size_t product = 0;
  if (__builtin_mul_overflow(a, b, &product) || __builtin_add_overflow(product, sum, &sum))
    throw Error(CL_INVALID_VALUE, "the region reaches beyond the address space");
  return sum;
}

std::span<const std::byte> patternOf(const void *pattern, size_t patternSize, size_t start,
                                     size_t size) {
  required(pattern, "pattern");
  if (!std::has_single_bit(patternSize) || patternSize > maxAlignment)
    throw Error(CL_INVALID_VALUE, "the pattern's size {} is not a power of two up to {}",
                patternSize, maxAlignment);
  if (start % patternSize || size % patternSize)
    throw Error(CL_INVALID_VALUE,
                "the start {:#x} and size {} must be multiples of the pattern's {}", start, size,
                patternSize);
  return {static_cast<const std::byte *>(pattern), patternSize};
}

void checkMapFlags(cl_map_flags flags) {
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION &&
      (flags & ~cl_map_flags{CL_MAP_READ | CL_MAP_WRITE}))
    throw Error(CL_INVALID_VALUE, "the map flags {} are unknown or exclude each other",
                namesOf("CL_MAP_", flags));
}

void checkMigrationFlags(cl_mem_migration_flags flags) {
  if (flags & ~cl_bitfield{CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED})
    throw Error(CL_INVALID_VALUE, "unknown migration flags in {}", namesOf("CL_MIGRATE_", flags));
}

std::unique_ptr<Command> copyBetweenBuffers(Box from, Box to, const Size3 &extent) {
  if (overlap(from, to, extent))
    throw Error(CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  return copyCommand(std::move(from), std::move(to), extent);
}

void *submitMap(const Submission &submit, cl_command_type type, const Box &box, const Size3 &extent,
                cl_map_flags flags, cl_bool blocking) {
  Buffer &buffer = *box.buffer;
  const bool discards = flags == CL_MAP_WRITE_INVALIDATE_REGION;
  checkMapFlags(flags);
  if (flags & CL_MAP_READ) hostReadable(buffer);
  if (discards || (flags & CL_MAP_WRITE)) hostWritable(buffer);

  const Access access = discards && !box.hasGaps(extent) ? Access::Overwrite : Access::Read;
  void *pointer = buffer.addMapping({box.offset, extent, box.rowPitch, box.slicePitch, flags});
  try {
    submit(type, mapCommand({buffer, box.offset, box.span(extent)}, access), blockingIf(blocking));
  } catch (...) {
    buffer.takeMapping(pointer);
    throw;
  }
  return pointer;
}

} // namespace weft
