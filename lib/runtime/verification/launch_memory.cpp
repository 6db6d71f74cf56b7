#include "runtime/verification/launch_memory.h"

#include <cstring>

namespace weft::verification {
namespace {

using driver::Address;
using driver::Placement;

MemoryObject objectOf(Buffer &buffer) {
  MemoryObject object{.buffer = buffer, .bytes = buffer.size()};
  for (const Buffer *part = &buffer; part; part = part->parent())
    object.wasMapped |= part->mapCount() > 0;
  return object;
}

MemoryObject objectOf(Buffer &buffer, const Device &device) {
  MemoryObject object = objectOf(buffer);
  object.onDevice = buffer.addressOn(device);
  return object;
}

MemoryObject objectOf(const SharedHold &block) {
  return {.block = block, .bytes = block->size, .onDevice = block->start};
}

} // namespace

bool MemoryObject::hasKnownAddress() const {
  return !buffer || buffer->hasDeviceAddress() || addressOf(buffer->hostPointer()) == onDevice;
}

LaunchMemory::LaunchMemory(const Kernel &kernel, const Kernel::Code &code)
    : context_(kernel.context()), device_(*code.device), info_(*code.info) {
  for (size_t index = 0; index < kernel.arguments().size(); ++index) {
    const Kernel::Argument &argument = kernel.arguments()[index];
    if (argument.buffer) pointers.push_back({index, &objectFor(objectOf(*argument.buffer))});
    if (!argument.pointer) continue;

    const Address address = addressOf(argument.pointer);
    MemoryObject *object = nullptr;
    if (const SharedHold block = context_.sharedMemory().find(argument.pointer))
      object = &objectFor(objectOf(block));
    else if (const Ref<Buffer> buffer = context_.deviceAddresses().find(device_, address))
      (object = &objectFor(objectOf(*buffer)))->onDevice = buffer->addressOn(device_);
    pointers.push_back({index, object, object ? address - object->onDevice : 0});
  }
  if (code.variables)
    variables = &objects.emplace_back(MemoryObject{.bytes = code.module->variables()->bytes,
                                                   .onDevice = code.variables->address()});
}

MemoryObject &LaunchMemory::objectFor(MemoryObject wanted) {
  for (MemoryObject &object : objects)
    if (object.buffer.get() == wanted.buffer.get() && object.block == wanted.block) return object;
  return objects.emplace_back(std::move(wanted));
}

const Device &LaunchMemory::ownerOf(const MemoryObject &object) const {
  return object.block ? *object.block->use.device : device_;
}

void LaunchMemory::bringToHost(MemoryObject &object) const {
  if (object.buffer) {
    object.onHost = object.buffer->acquire(nullptr, 0, object.bytes, Access::Read);
  } else if (object.block ? object.block->placement != Placement::Device
                          : device_.properties().sharesHostMemory) {
    object.onHost = object.onDevice;
  } else {
    const Device &owner = ownerOf(object);
    object.staged = owner.driver().allocate(object.bytes, Placement::Host, driver::weftItself);
    object.onHost = object.staged->address();
    owner.copyNow({{object.onDevice}, {object.onHost, Placement::Host}, {object.bytes, 1, 1}});
  }
}

void LaunchMemory::bringToHost(std::span<const std::byte> block) {
  for (const auto &[argument, object, offset] : pointers)
    if (object && !object->onDevice)
      std::memcpy(&object->onDevice, &block[info_.arguments[argument].offset], sizeof(Address));
  for (MemoryObject &object : objects) bringToHost(object);
}

void LaunchMemory::addPointedObjects(std::span<const std::byte> block) {
  std::map<Address, MemoryObject> unseen;
  for (const SharedHold &shared : context_.sharedMemory().blocks())
    unseen.emplace(shared->start, objectOf(shared));
  for (const Ref<Buffer> &buffer : context_.deviceAddresses().all(device_))
    unseen.emplace(buffer->addressOn(device_), objectOf(*buffer, device_));
  for (const MemoryObject &object : objects)
    if (const auto entry = unseen.find(object.onDevice);
        entry != unseen.end() && entry->second.bytes <= object.bytes)
      unseen.erase(entry);

  const auto follow = [&](const Address *word) {
    const auto above = unseen.upper_bound(*word);
    if (above == unseen.begin()) return;
    const auto entry = std::prev(above);
    if (*word - entry->first > entry->second.bytes) return;
    bringToHost(objects.emplace_back(std::move(unseen.extract(entry).mapped())));
  };
  forEachWord(addressOf(block.data()), block.size(), follow);
  for (size_t next = 0; next < objects.size() && !unseen.empty(); ++next)
    forEachWord(objects[next].onHost, objects[next].bytes, follow);
}

void LaunchMemory::publish() {
  for (const MemoryObject &object : objects) {
    if (!object.isWritten) continue;
    if (object.buffer) object.buffer->acquire(nullptr, 0, object.bytes, Access::ReadWrite);
    if (object.staged)
      ownerOf(object).copyNow(
          {{object.onHost, Placement::Host}, {object.onDevice}, {object.bytes, 1, 1}});
  }
}

} // namespace weft::verification
