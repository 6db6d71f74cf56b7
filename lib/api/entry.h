#pragma once

#include "runtime/constant_names.h"
#include "runtime/context.h"
#include "runtime/log.h"

#include <cstring>
#include <ranges>

/// What every entry point is made of.
namespace weft {

/// The context whose callback is told of errors in calls on `object`.
template <class T> const Context *contextOf(const T &object) {
  if constexpr (std::is_same_v<T, Context>)
    return &object;
  else if constexpr (requires { object.context(); })
    return &object.context();
  else
    return nullptr;
}

/// Runs the body of an entry point. What it throws becomes a code, and a sentence in the log.
template <class Body> cl_int guarded(Body body, const char *call = __builtin_FUNCTION()) {
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception &) {
    return reportException(call, nullptr);
  }
}

/// The same for a call on an object, which the body receives and whose context gets the message.
template <class Raw, class Body>
cl_int guarded(Raw *handle, Body body, const char *call = __builtin_FUNCTION()) {
  using T = typename Raw::Owner;
  try {
    body(T::from(handle));
    return CL_SUCCESS;
  } catch (const std::exception &) {
    return reportException(call, T::isValid(handle) ? contextOf(T::from(handle)) : nullptr);
  }
}

/// Stores an optional output.
template <class T> void give(T *out, const std::type_identity_t<T> &value) {
  if (out) *out = value;
}

/// `guarded` for entry points that return the body's pointer, or null, and store their code.
template <class Raw, class Body>
auto creating(Raw *handle, cl_int *codeOut, Body body, const char *call = __builtin_FUNCTION()) {
  std::invoke_result_t<Body, typename Raw::Owner &> result = nullptr;
  give(codeOut, guarded(handle, [&](auto &object) { result = body(object); }, call));
  return result;
}

/// Returns `pointer`, or throws CL_INVALID_VALUE. `name` is the parameter's in the specification.
template <class T> T *required(T *pointer, std::string_view name) {
  if (!pointer) throw Error(CL_INVALID_VALUE, "{} is null", name);
  return pointer;
}

/// A list that is given as a count and a pointer, which must be both set or both unset.
template <class T>
std::span<T> listOf(cl_uint count, T *items, std::string_view name,
                    cl_int code = CL_INVALID_VALUE) {
  if ((count == 0) != (items == nullptr))
    throw Error(code, "{} is {}null, but its length is {}", name, items ? "not " : "", count);
  return {items, count};
}

template <class T> std::span<T> nonEmptyListOf(cl_uint count, T *items, std::string_view name) {
  return listOf(count, required(items, name), name);
}

template <class Function> void checkCallback(Function *function, const void *data) {
  if (!function && data) throw Error(CL_INVALID_VALUE, "user_data is given without pfn_notify");
}

inline void checkDeviceType(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                   CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                   CL_DEVICE_TYPE_CUSTOM;
  // Other bits are allowed: OpenCV keeps CL_DEVICE_TYPE_ALL in an int, which sets all 64.
  if (!(type & known)) throw Error(CL_INVALID_DEVICE_TYPE, "{:#x} is not a device type", type);
}

/// Calls `use` with each name and value of a property list, and returns a copy with its final
/// zero, or nothing for a null list. A repeated name is `repeatCode`.
template <class T, class Use>
std::vector<T> readProperties(const T *list, cl_int repeatCode, Use use) {
  if (!list) return {};
  const T *next = list;
  for (; *next != 0; next += 2) {
    for (const T *earlier = list; earlier != next; earlier += 2)
      if (*earlier == *next) throw Error(repeatCode, "property {} is given twice", nameOf(*next));
    use(next[0], next[1]);
  }
  return {list, next + 1};
}

/// The handles of a list of objects.
template <class T> auto handlesOf(const std::vector<T *> &objects) {
  std::vector<decltype(objects[0]->handle())> handles(objects.size());
  std::ranges::transform(objects, handles.begin(), &T::handle);
  return handles;
}

/// The devices that `lookUp` finds for a list of handles, without repeats.
template <class LookUp>
std::vector<Device *> distinctDevices(std::span<const cl_device_id> handles, LookUp lookUp) {
  std::vector<Device *> devices;
  for (cl_device_id handle : handles)
    if (Device *device = &lookUp(handle); std::ranges::count(devices, device) == 0)
      devices.push_back(device);
  return devices;
}

/// Writes the answer to a clGet*Info query: a string, an array or one value, as its type says.
class InfoReply {
public:
  InfoReply(size_t room, void *value, size_t *sizeOut)
      : room_(room), value_(value), sizeOut_(sizeOut) {}

  template <class T> void operator()(const T &answer) const {
    static_assert(!std::is_same_v<T, bool> && !std::is_null_pointer_v<T>, "name the OpenCL type");
    if constexpr (std::is_convertible_v<T, std::string>) {
      const std::string &text = answer;
      write(text.c_str(), text.size() + 1);
    } else if constexpr (std::ranges::contiguous_range<T>) {
      write(std::ranges::data(answer), std::as_bytes(std::span(answer)).size());
    } else {
      write(&answer, sizeof(T));
    }
  }

  /// For an answer of `size` bytes that the caller writes itself, unless the result is null.
  void *reserve(size_t size) const {
    if (value_ && room_ < size)
      throw Error(CL_INVALID_VALUE, "the answer has {} bytes, but param_value_size is {}", size,
                  room_);
    give(sizeOut_, size);
    return value_;
  }

private:
  void write(const void *answer, size_t size) const {
    if (void *to = reserve(size); to && size) std::memcpy(to, answer, size);
  }

  size_t room_;
  void *value_;
  size_t *sizeOut_;
};

inline Error unknownQuery(cl_uint name) {
  return {CL_INVALID_VALUE, "this call has no query {}", nameOf(name)};
}

} // namespace weft
