#include "runtime/buffer.h"

namespace weft {
namespace {

/// The runs of bytes that a mapping takes for writing: the end of each, by its start.
std::map<size_t, size_t> writtenRuns(const Buffer::Mapping &mapping) {
  std::map<size_t, size_t> runs;
  if (!(mapping.flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))) return runs;
  const auto [width, rows, slices] = mapping.extent;
  for (size_t row = 0; row < rows * slices; ++row) {
    const size_t start =
        mapping.offset + row / rows * mapping.slicePitch + row % rows * mapping.rowPitch;
    const bool follows = !runs.empty() && runs.rbegin()->second == start;
    (follows ? runs.rbegin()->second : runs[start]) = start + width;
  }
  return runs;
}

} // namespace

Buffer::Buffer(Context &context, cl_mem_flags flags, size_t size, void *hostPointer,
               std::vector<cl_mem_properties> properties)
    : Buffer(context, flags, size, hostPointer, size, std::move(properties)) {}

Buffer::Buffer(Context &context, cl_mem_flags flags, size_t size, void *hostPointer,
               size_t copiedBytes, std::vector<cl_mem_properties> properties)
    : context_(context), flags_(flags), size_(size),
      hostPointer_(flags & CL_MEM_USE_HOST_PTR ? static_cast<std::byte *>(hostPointer) : nullptr),
      properties_(std::move(properties)) {
  const bool copies = flags & CL_MEM_COPY_HOST_PTR;
  storage_ = std::make_shared<Storage>(context, size, hostPointer_, flags & CL_MEM_ALLOC_HOST_PTR,
                                       copies && copiedBytes == size);
  if (copies) copyIn(hostPointer, copiedBytes);
}

Buffer::Buffer(Buffer &parent, cl_mem_flags flags, size_t origin, size_t size)
    : context_(parent.context_), parent_(parent), storage_(parent.storage_), flags_(flags),
      origin_(parent.origin_ + origin), size_(size),
      hostPointer_(parent.hostPointer_ ? parent.hostPointer_ + origin : nullptr) {}

// The application's memory may end with the last pixel, as a window in a larger picture does. Our
// own has that row's padding too, since a mapping promises whole rows.
Buffer::Buffer(Context &context, cl_mem_flags flags, const ImageLayout &image, void *hostPointer,
               std::vector<cl_mem_properties> properties)
    : Buffer(context, flags,
             flags & CL_MEM_USE_HOST_PTR ? image.span() : image.slicePitch * image.size[2],
             hostPointer, image.span(), std::move(properties)) {
  image_ = image;
}

Buffer::Buffer(Buffer &parent, cl_mem_flags flags, const ImageLayout &image,
               std::vector<cl_mem_properties> properties)
    : Buffer(parent, flags, 0, image.span()) {
  properties_ = std::move(properties);
  image_ = image;
}

Buffer::~Buffer() {
  if (!addresses_.empty()) context_->deviceAddresses().remove(*this);
}

driver::Address Buffer::addressOn(const Device &device) const {
  const std::vector<Device *> &devices = context_->devices();
  return root().addresses_.at(std::ranges::find(devices, &device) - devices.begin()) + origin_;
}

void Buffer::copyIn(const void *hostPointer, size_t size) {
  const Device &device = *context_->devices().front();
  device.upload(acquire(&device, 0, size, Access::Overwrite), hostPointer, size);
}

bool Buffer::overlaps(const Buffer &other) const {
  const auto intersect = [&](uintptr_t start, uintptr_t otherStart) {
    return start < otherStart + other.size_ && otherStart < start + size_;
  };
  if (storage_ == other.storage_) return intersect(origin_, other.origin_);
  // The application may also wrap one buffer around the mapped memory of another.
  const auto hostStart = [](const Buffer &buffer) {
    return buffer.storage_->isHostOnly() ? buffer.acquire(nullptr, 0, buffer.size_, Access::Read)
                                         : reinterpret_cast<uintptr_t>(buffer.hostPointer_);
  };
  return hostStart(*this) && hostStart(other) && intersect(hostStart(*this), hostStart(other));
}

void *Buffer::addMapping(const Mapping &mapping) {
  void *pointer = storage_->hostCopy() + origin_ + mapping.offset;
  auto runs = writtenRuns(mapping);
  const std::lock_guard lock(mutex_);
  for (const auto &[start, end] : runs)
    if (const auto above = mappedForWriting_.lower_bound(end);
        above != mappedForWriting_.begin() && std::prev(above)->second > start)
      throw Error(CL_INVALID_OPERATION, "the byte at offset {} is already mapped for writing",
                  std::max(start, std::prev(above)->first));
  mappings_.emplace(pointer, mapping);
  mappedForWriting_.merge(runs);
  return pointer;
}

Buffer::Mapping Buffer::takeMapping(void *pointer) {
  const std::lock_guard lock(mutex_);
  const auto entry = mappings_.find(pointer);
  if (entry == mappings_.end())
    throw Error(CL_INVALID_VALUE, "{} is not a mapping of this memory object", pointer);
  for (const auto &[start, end] : writtenRuns(entry->second)) mappedForWriting_.erase(start);
  return mappings_.extract(entry).mapped();
}

cl_uint Buffer::mapCount() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

} // namespace weft
