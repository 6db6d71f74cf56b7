#include "api/memory.h"
#include "runtime/host_command.h"

using namespace weft;

namespace {

/// A function of the application's, with its own copy of the arguments.
struct NativeKernel {
  /// A place in the arguments for the address of a buffer's bytes in host memory.
  struct Pointer {
    size_t offset;
    Ref<Buffer> buffer; ///< May be null.
  };

  void operator()() {
    for (const auto &[offset, buffer] : pointers) {
      const driver::Address address =
          buffer ? buffer->acquire(nullptr, 0, buffer->size(), Access::ReadWrite) : 0;
      std::memcpy(&arguments[offset], &address, sizeof address);
    }
    device->driver().callNative([&] { function(arguments.empty() ? nullptr : arguments.data()); });
  }

  const Device *device;
  void(CL_CALLBACK *function)(void *);
  std::vector<std::byte> arguments;
  std::vector<Pointer> pointers;
};

} // namespace

cl_int clEnqueueNativeKernel(cl_command_queue handle, void(CL_CALLBACK *function)(void *),
                             void *arguments, size_t size, cl_uint bufferCount,
                             const cl_mem *buffers, const void **places, cl_uint waitCount,
                             const cl_event *waitList, cl_event *eventOut) {
  return guarded(handle, [&](Queue &queue) {
    const Submission submit(queue, waitCount, waitList, eventOut);
    required(function, "user_func");
    const auto block = listOf(size, static_cast<const std::byte *>(arguments), "args");
    listOf(bufferCount, buffers, "mem_list");
    listOf(bufferCount, places, "args_mem_loc");

    NativeKernel kernel{&queue.device(), function, {block.begin(), block.end()}, {}};
    for (cl_uint i = 0; i < bufferCount; ++i) {
      const size_t offset = addressOf(places[i]) - addressOf(arguments);
      if (offset > size || size - offset < sizeof(void *))
        throw Error(CL_INVALID_VALUE, "args_mem_loc[{}] is not within the {} bytes of args", i,
                    size);
      kernel.pointers.push_back({offset, {}});
      if (buffers[i]) kernel.pointers.back().buffer = bufferOf(queue, buffers[i]);
    }
    submit(CL_COMMAND_NATIVE_KERNEL, hostCommand("a native kernel", std::move(kernel)));
  });
}
