#include "api/api_test.h"
#include "weft/driver/features.h"

#include <CL/cl_icd.h>

#include <algorithm>
#include <bit>

namespace weft::test {
namespace {

TEST(Platform, ReportsOpenCl31IfItTakesSpirv) {
  const auto languages = info<std::string>(clGetDeviceInfo, devices()[0], CL_DEVICE_IL_VERSION);
  EXPECT_TRUE(info<std::string>(clGetPlatformInfo, platform(), CL_PLATFORM_VERSION)
                  .starts_with(languages.empty() ? "OpenCL 3.0 " : "OpenCL 3.1 "));
  EXPECT_EQ(isOpenCl31(), !languages.empty());
  EXPECT_EQ(
      info<std::string>(clGetPlatformInfo, platform(), CL_PLATFORM_EXTENSIONS).find("spirv") !=
          std::string::npos,
      isOpenCl31());
  EXPECT_EQ(info<std::string>(clGetPlatformInfo, platform(), CL_PLATFORM_PROFILE), "FULL_PROFILE");
}

TEST(Platform, RefusesUnknownQueriesAndLeavesShortAnswersUnwritten) {
  std::array<char, 4> name{'x', 'x', 'x', 'x'};
  EXPECT_EQ(clGetPlatformInfo(platform(), 0x1234, 4, name.data(), nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetPlatformInfo(platform(), CL_PLATFORM_NAME, 4, name.data(), nullptr),
            CL_INVALID_VALUE);
  EXPECT_EQ(name[0], 'x');
}

TEST(Platform, FillsEveryDispatchSlot) {
  const cl_icd_dispatch &table = **reinterpret_cast<const cl_icd_dispatch *const *>(platform());
  const auto slots = std::bit_cast<std::array<void *, sizeof table / sizeof(void *)>>(table);
  EXPECT_EQ(std::ranges::count(slots, nullptr), 0);
}

TEST(Platform, ListsDevicesByType) {
  cl_device_id device = nullptr;
  cl_uint count = 9;
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_DEFAULT, 1, &device, &count), CL_SUCCESS);
  EXPECT_EQ(count, 1U);
  EXPECT_EQ(device, devices().front());
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CUSTOM, 1, &device, &count),
            CL_DEVICE_NOT_FOUND);
  EXPECT_EQ(count, 0U);
  EXPECT_EQ(clGetDeviceIDs(platform(), 1 << 20, 1, &device, nullptr), CL_INVALID_DEVICE_TYPE);
  EXPECT_EQ(clGetDeviceIDs(platform(), ~cl_device_type{0}, 0, nullptr, &count), CL_SUCCESS);
  EXPECT_EQ(count, devices().size());
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, &device, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 1, nullptr, nullptr), CL_INVALID_VALUE);
}

using Devices = DeviceTest;
WEFT_ON_EVERY_DEVICE(Devices);

TEST_P(Devices, AnswerEveryCoreQuery) {
  std::vector<cl_device_info> names;
  for (cl_device_info name = CL_DEVICE_TYPE; name <= CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
       ++name)
    names.push_back(name);
  names.insert(names.end(), {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
                             CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, CL_DEVICE_OPENCL_C_FEATURES,
                             CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, CL_DEVICE_PIPE_SUPPORT,
                             CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED});
  size_t size = 0;
  for (const cl_device_info name : names)
    EXPECT_EQ(clGetDeviceInfo(device, name, 0, nullptr, &size), CL_SUCCESS) << std::hex << name;
  EXPECT_EQ(clGetDeviceInfo(device, 0x4038, 0, nullptr, &size), CL_INVALID_VALUE);
}

TEST_P(Devices, HaveUuidsOfTheirOwnAndNoLuid) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  for (const cl_device_info name : {CL_DEVICE_UUID_KHR, CL_DRIVER_UUID_KHR})
    EXPECT_NE(info<Uuid>(clGetDeviceInfo, device, name), Uuid{});
  const auto uuidOf = [](cl_device_id of) {
    return info<Uuid>(clGetDeviceInfo, of, CL_DEVICE_UUID_KHR);
  };
  EXPECT_EQ(std::ranges::count(devices(), uuidOf(device), uuidOf), 1);
  EXPECT_FALSE(info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_LUID_VALID_KHR));
}

TEST_P(Devices, HaveEveryExtensionOfThePlatform) {
  const std::string own =
      ' ' + info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + ' ';
  const auto shared = info<std::vector<cl_name_version>>(clGetPlatformInfo, platform(),
                                                         CL_PLATFORM_EXTENSIONS_WITH_VERSION_KHR);
  for (const cl_name_version &entry : shared)
    EXPECT_TRUE(contains(own, ' ' + std::string(entry.name) + ' '));
  EXPECT_GT(shared.size(), apiExtensions.size());
  EXPECT_EQ(info<cl_version>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR),
            CL_MAKE_VERSION(1, 2, 0));
}

TEST_P(Devices, MeetTheMinimumsOfTheFullProfile) {
  const auto global = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE);
  EXPECT_GE(info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
            std::min<cl_ulong>(1 << 30, global / 4));
  EXPECT_GE(info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE), 32U << 10);
  EXPECT_GE(info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), 64U << 10);
  EXPECT_GE(info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_ARGS), 8U);
  EXPECT_GE(info<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_PARAMETER_SIZE), 1024U);
  EXPECT_GE(info<size_t>(clGetDeviceInfo, device, CL_DEVICE_PRINTF_BUFFER_SIZE), 1U << 20);
  EXPECT_GE(info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN),
            8 * sizeof(cl_long16));
}

TEST_P(Devices, DefineAMacroForEachExtensionAndFeature) {
  std::string source, names;
  for (const auto query : {CL_DEVICE_EXTENSIONS_WITH_VERSION, CL_DEVICE_OPENCL_C_FEATURES})
    for (const auto &entry : info<std::vector<cl_name_version>>(clGetDeviceInfo, device, query)) {
      const bool hasMacro = !std::ranges::count(apiExtensions, entry.name, &Feature::name);
      source += std::string(hasMacro ? "#ifndef " : "#ifdef ") + entry.name +
                "\n#error the macros differ\n#endif\n";
      if (query == CL_DEVICE_EXTENSIONS_WITH_VERSION) names.append(entry.name) += ' ';
    }
  EXPECT_EQ(info<std::string>(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS) + ' ', names);
  EXPECT_NO_THROW(buildProgram(source + incrementSource, "-cl-std=CL3.0"));
}

TEST_P(Devices, CompileOpenClC31) {
  const auto versions =
      info<std::vector<cl_name_version>>(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_ALL_VERSIONS);
  EXPECT_EQ(versions.back().version, CL_MAKE_VERSION(3, isOpenCl31(), 0));
  const Buffer out = allocate(16);
  run(buildKernel(R"(kernel void k(global int *out) {
                       int *generic_pointer = out;
                       generic_pointer[0] = __OPENCL_C_VERSION__;
                       out[1] = CL_VERSION_3_1;
                       out[3] = __OPENCL_VERSION__;
                       out[2] = bit_reverse(1 << 30) + dot((char4)1, (char4)2) + sub_group_rotate(0, 0);
                     })",
                  "-cl-std=CL3.1 -Werror"),
      {{1}}, out);
  EXPECT_EQ(read<int>(out), (std::vector{310, 310, 2 + 8, isOpenCl31() ? 310 : 300}));
}

TEST_P(Devices, SuggestALocalSizeThroughTheSlotOfOpenCl31) {
  const auto *slots = *reinterpret_cast<void *const *const *>(platform());
  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      slots[offsetof(cl_icd_dispatch, clSetContextDestructorCallback) / sizeof(void *) + 1]);
  const Kernel kernel =
      buildKernel("__attribute__((reqd_work_group_size(5, 1, 1))) kernel void k() {}");
  size_t global = 20, local = 0;
  check(suggest(queue, kernel, 1, nullptr, &global, &local));
  EXPECT_EQ(local, 5U);
}

TEST_P(Devices, RefuseAbsentFeaturesAsOpenCl30Says) {
  EXPECT_EQ(failureOf(clCreatePipe, context, 0, 4, 4, nullptr), CL_INVALID_OPERATION);
  EXPECT_TRUE(contains(lastMessage(), "clCreatePipe: Weft does not support pipes"));
  EXPECT_EQ(failureOf(clCreateProgramWithIL, context, "il", 2),
            isOpenCl31() ? CL_INVALID_VALUE : CL_INVALID_OPERATION);
  EXPECT_EQ(clGetPipeInfo(allocate(4), CL_PIPE_PACKET_SIZE, 0, nullptr, nullptr),
            CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context, device, queue), CL_INVALID_OPERATION);
}

TEST_P(Devices, TellHandlesOfTheWrongKind) {
  void *wrong = queue.get();
  EXPECT_EQ(clRetainContext(static_cast<cl_context>(wrong)), CL_INVALID_CONTEXT);
  EXPECT_EQ(clRetainDevice(static_cast<cl_device_id>(wrong)), CL_INVALID_DEVICE);
  EXPECT_EQ(clRetainMemObject(static_cast<cl_mem>(wrong)), CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(clRetainProgram(static_cast<cl_program>(wrong)), CL_INVALID_PROGRAM);
  EXPECT_EQ(clRetainKernel(static_cast<cl_kernel>(wrong)), CL_INVALID_KERNEL);
  EXPECT_EQ(clRetainEvent(static_cast<cl_event>(wrong)), CL_INVALID_EVENT);
  EXPECT_EQ(clFinish(nullptr), CL_INVALID_COMMAND_QUEUE);
}

using Contexts = DeviceTest;
WEFT_ON_EVERY_DEVICE(Contexts);

TEST_P(Contexts, KeepTheirPropertiesAndIgnoreRepeatedDevices) {
  const std::vector<cl_context_properties> properties{
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform()), 0};
  const std::array twice{device, device};
  const Context made(create(clCreateContext, properties.data(), 2, twice.data(), nullptr, nullptr));
  EXPECT_EQ(info<std::vector<cl_context_properties>>(clGetContextInfo, made, CL_CONTEXT_PROPERTIES),
            properties);
  EXPECT_EQ(info<std::vector<cl_device_id>>(clGetContextInfo, made, CL_CONTEXT_DEVICES),
            std::vector{device});
}

TEST_P(Contexts, RefuseBadArguments) {
  const auto with = [&](std::vector<cl_context_properties> properties) {
    return failureOf(clCreateContext, properties.data(), 1, &device, nullptr, nullptr);
  };
  EXPECT_EQ(with({0x7777, 1, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(with({CL_CONTEXT_INTEROP_USER_SYNC, 1, CL_CONTEXT_INTEROP_USER_SYNC, 1, 0}),
            CL_INVALID_PROPERTY);
  EXPECT_EQ(with({CL_CONTEXT_PLATFORM, 0, 0}), CL_INVALID_PLATFORM);
  EXPECT_EQ(failureOf(clCreateContext, nullptr, 0, &device, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(failureOf(clCreateContext, nullptr, 1, &device, nullptr, this), CL_INVALID_VALUE);
  EXPECT_EQ(failureOf(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_CUSTOM, nullptr, nullptr),
            CL_DEVICE_NOT_FOUND);
}

TEST_P(Contexts, LiveWhileUsedThenCallTheirDestructorsNewestFirst) {
  std::string calls;
  check(clSetContextDestructorCallback(
      context, [](cl_context, void *text) { *static_cast<std::string *>(text) += 'a'; }, &calls));
  check(clSetContextDestructorCallback(
      context, [](cl_context, void *text) { *static_cast<std::string *>(text) += 'b'; }, &calls));
  cl_context raw = context;
  context.reset();
  EXPECT_EQ(clReleaseContext(raw), CL_INVALID_CONTEXT) << "the queue's hold is not a reference";
  EXPECT_EQ(calls, "");
  queue.reset();
  EXPECT_EQ(calls, "ba");
}

TEST_P(Contexts, KeepTheirObjectsToThemselves) {
  const Session other(device);
  const Buffer foreign = other.allocate(4);
  const Event event(create(clCreateUserEvent, other.context));
  int value = 0;
  EXPECT_EQ(clEnqueueReadBuffer(queue, foreign, CL_TRUE, 0, 4, &value, 0, nullptr, nullptr),
            CL_INVALID_CONTEXT);
  EXPECT_EQ(lastMessage(), "clEnqueueReadBuffer: the memory object belongs to another context "
                           "(CL_INVALID_CONTEXT)");
  EXPECT_EQ(clEnqueueMarkerWithWaitList(queue, 1, event.address(), nullptr), CL_INVALID_CONTEXT);
  EXPECT_EQ(enqueue(other.buildKernel("kernel void k() {}"), {{1}}), CL_INVALID_CONTEXT);
}

TEST_P(Contexts, MakeQueuesWithValidPropertiesOnly) {
  const Queue made = makeQueue(CL_QUEUE_PROFILING_ENABLE);
  EXPECT_EQ(info<cl_bitfield>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES),
            CL_QUEUE_PROFILING_ENABLE);
  EXPECT_EQ(info<std::vector<cl_ulong>>(clGetCommandQueueInfo, made, CL_QUEUE_PROPERTIES_ARRAY),
            (std::vector<cl_ulong>{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0}));
  EXPECT_EQ(info<cl_device_id>(clGetCommandQueueInfo, made, CL_QUEUE_DEVICE), device);

  const auto extension = reinterpret_cast<clCreateCommandQueueWithPropertiesKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(platform(),
                                               "clCreateCommandQueueWithPropertiesKHR"));
  const std::array<cl_queue_properties, 3> list{CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  EXPECT_EQ(info<cl_bitfield>(clGetCommandQueueInfo,
                              Queue(create(extension, context, device, list.data())),
                              CL_QUEUE_PROPERTIES),
            CL_QUEUE_PROFILING_ENABLE);

  const auto with = [&](std::vector<cl_queue_properties> properties) {
    return failureOf(clCreateCommandQueueWithProperties, context, device, properties.data());
  };
  EXPECT_EQ(with({CL_QUEUE_PROPERTIES, 1 << 20, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(with({CL_QUEUE_SIZE, 64, 0}), CL_INVALID_VALUE);
  EXPECT_EQ(
      with({CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0}),
      CL_INVALID_QUEUE_PROPERTIES);
  EXPECT_EQ(failureOf(clCreateCommandQueueWithProperties, context, nullptr, nullptr),
            CL_INVALID_DEVICE);
}

} // namespace
} // namespace weft::test
