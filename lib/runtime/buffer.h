#pragma once

#include "runtime/image.h"
#include "runtime/storage.h"

namespace weft {

/// A range of a `Storage`: a buffer, a sub-buffer, or with an `ImageLayout`, an image.
class Buffer : public Object<_cl_mem> {
public:
  static constexpr std::string_view noun = "memory object";

  struct Mapping {
    size_t offset;
    Size3 extent; ///< Bytes in a row, rows in a slice, slices.
    size_t rowPitch, slicePitch;
    cl_map_flags flags;

    /// One with no flags may be written too, but does not keep other writers out.
    bool mayWrite() const { return flags != CL_MAP_READ; }
  };

  Buffer(Context &context, cl_mem_flags flags, size_t size, void *hostPointer,
         std::vector<cl_mem_properties> properties);
  Buffer(Buffer &parent, cl_mem_flags flags, size_t origin, size_t size);
  /// An image with bytes of its own, and one in those of a buffer or of another image.
  Buffer(Context &context, cl_mem_flags flags, const ImageLayout &image, void *hostPointer,
         std::vector<cl_mem_properties> properties);
  Buffer(Buffer &parent, cl_mem_flags flags, const ImageLayout &image,
         std::vector<cl_mem_properties> properties);

  ~Buffer();

  /// Null unless it is an image.
  const ImageLayout *image() const { return image_ ? &*image_ : nullptr; }
  cl_mem_object_type type() const { return image_ ? image_->type->name : CL_MEM_OBJECT_BUFFER; }
  Context &context() const { return *context_; }
  cl_mem_flags flags() const { return flags_; }
  const std::vector<cl_mem_properties> &properties() const { return properties_; }
  size_t size() const { return size_; }
  Buffer *parent() const { return parent_.get(); }
  /// Where it starts in its storage.
  size_t origin() const { return origin_; }
  Storage &storage() const { return *storage_; }
  /// The application's memory under CL_MEM_USE_HOST_PTR, else null.
  std::byte *hostPointer() const { return hostPointer_; }

  /// CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT: lets the application use its address on each device.
  void exposeAddresses() { addresses_ = context_->deviceAddresses().add(*this); }
  /// Whether those of it or of its parent are exposed.
  bool hasDeviceAddress() const { return !root().addresses_.empty(); }
  /// Only if they are.
  driver::Address addressOn(const Device &device) const;

  bool overlaps(const Buffer &other) const;
  /// Expires with the buffer, for a kernel, which must not keep its arguments alive.
  std::weak_ptr<const void> lifetime() const { return lifetime_; }

  /// See `Storage::acquire`.
  driver::Address acquire(const Device *device, size_t offset, size_t size, Access access) const {
    return storage_->acquire(device, origin_ + offset, size, access);
  }

  /// Records a mapping and returns its pointer. A command makes the bytes current. Throws
  /// CL_INVALID_OPERATION if it is for writing, and so is another of the same bytes.
  void *addMapping(const Mapping &mapping);
  /// Forgets one mapping at `pointer`, or throws CL_INVALID_VALUE.
  Mapping takeMapping(void *pointer);
  cl_uint mapCount() const;

  void addDestructorCallback(DestructorCallbacks<_cl_mem>::Function function, void *data) {
    destructorCallbacks_.add(function, data);
  }

private:
  /// Under CL_MEM_COPY_HOST_PTR, the first `copiedBytes` come from `hostPointer`.
  Buffer(Context &context, cl_mem_flags flags, size_t size, void *hostPointer, size_t copiedBytes,
         std::vector<cl_mem_properties> properties);

  const Buffer &root() const { return parent_ ? parent_->root() : *this; }
  void copyIn(const void *hostPointer, size_t size);

  // In this order, a sub-buffer's callbacks come before those of its parent and its context.
  Ref<Context> context_;
  Ref<Buffer> parent_;
  DestructorCallbacks<_cl_mem> destructorCallbacks_{this};
  std::shared_ptr<Storage> storage_;
  cl_mem_flags flags_;
  size_t origin_ = 0, size_;
  std::byte *hostPointer_;
  std::vector<cl_mem_properties> properties_;
  std::optional<ImageLayout> image_;
  std::vector<driver::Address> addresses_; ///< In the order of the context's devices.
  std::shared_ptr<const void> lifetime_ = std::make_shared<char>();

  mutable std::mutex mutex_;
  std::multimap<void *, Mapping> mappings_;
  std::map<size_t, size_t> mappedForWriting_; ///< The end of each run of bytes, by its start.
};

} // namespace weft
