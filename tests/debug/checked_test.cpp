// Checked mode: each kind of fault at its line, and correct kernels that look like faults.

#include "api/pointer_extensions.h"
#include "support/device_test.h"
#include "weft/support/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <numeric>

namespace weft::test {
namespace {

const bool isChecked =
    setenv(settings::check.name, "1", 1) + setenv(settings::devices.name, "cpu", 1) == 0;

/// The body of a kernel, which runs as 4 groups of 16 work-items. `x` holds 0 to 63, `in` is
/// read-only and holds the same, `none` is null, and `scratch` has room for 16.
struct Case {
  const char *name, *body;
  /// The end of the report, whose line is marked `//!`. For a correct kernel, what `x[i]` must be,
  /// as an expression in OpenCL C.
  const char *expected;
};

std::string sourceOf(const std::string &body) {
  return R"(typedef struct { int a[3]; char c; } Item;
constant int primes[4] = {2, 3, 5, 7};
global int counts[4], *global cursor = counts;
int get(const int *p, int at) { return p[at]; }
int third(Item item, int at) { return item.a[at]; }
kernel void k(global int *x, global int *in, global int *none, local int *scratch) {
  const int i = get_global_id(0), l = get_local_id(0);
  local int tile[16], one;
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
)" + body +
         "\n}";
}

constexpr Case faults[] = {
    {"WritePastABuffer", "x[i + 1] = 0; //!",
     "work-item 63 of kernel 'k' writes 4 bytes at offset 256 of argument 0 ('x'), which has 256 "
     "bytes"},
    {"ReadBeforeABuffer", "int v = 0;\nif (i > 40) v = in[40 - i]; //!\nx[i] = v;",
     "work-item 41 of kernel 'k' reads 4 bytes at offset -4 of argument 1 ('in'), which has 256 "
     "bytes"},
    {"HugeIndex", "x[(long)i << 40] = 0; //!",
     "work-item 1 of kernel 'k' writes 4 bytes at offset 4398046511104"},
    {"NullBuffer", "x[i] = none[i]; //!",
     "reads 4 bytes at offset 0 of argument 2 ('none'), which is null"},
    {"NullPointer", "global int *p = 0;\nif (i < 9) p = x;\np[1] = 0; //!",
     "work-item 9 of kernel 'k' writes 4 bytes at offset 4 of a pointer that is null"},
    {"PointerThatWasNeverSet", "global int *p;\nif (i < 9) p = x;\np[1] = 0; //!",
     "work-item 9 of kernel 'k' writes 4 bytes at offset 4 of a pointer that is null or was never "
     "set"},
    {"ReadOnlyBuffer", "in[i] = 0; //!",
     "writes 4 bytes at offset 0 of argument 1 ('in'), which is read-only"},
    {"ConstantArray", "x[i] = primes[i]; //!",
     "offset 16 of the constant variable 'primes', which has 16 bytes"},
    {"ProgramVariable", "x[i] = counts[i]; //!",
     "offset 16 of the global variable 'counts', which has 16 bytes"},
    {"LocalArray", "tile[l + 1] = 0; //!",
     "offset 64 of the local variable 'tile', which has 64 bytes"},
    {"LocalArgument", "scratch[i] = 0; //!",
     "work-item 16 of kernel 'k' writes 4 bytes at offset 64 of argument 3 ('scratch'), which has "
     "64 bytes"},
    {"PrivateArray", "int a[4];\nfor (int j = 0; j <= 4; ++j)\n a[j] = j; //!\nx[i] = a[l & 3];",
     "writes 4 bytes at offset 16 of the private variable 'a', which has 16 bytes"},
    {"PrivateArrayAtAConstantIndex", "int a[2] = {i, l}, *p = a;\nx[i] = p[2]; //!",
     "reads 4 bytes at offset 8 of the private variable 'a', which has 8 bytes"},
    {"MisalignedPrivateWord",
     "int a[4] = {i};\nchar *p = (char *)a;\nx[i] = *(int *)(p + l % 8); //!",
     "work-item 1 of kernel 'k' reads 4 bytes at offset 1 of the private variable 'a', which is "
     "misaligned: it must be a multiple of 4"},
    {"MisalignedAtAConstantOffset",
     "int a[4] = {i};\nshort *p = (short *)((char *)a + 3);\n*p = 1; //!\nx[i] = a[0];",
     "writes 2 bytes at offset 3 of the private variable 'a', which is misaligned"},
    {"MisalignedVectorInABuffer", "x[i] = ((global int4 *)(in + 2))->y; //!",
     "reads 16 bytes at offset 8 of argument 1 ('in'), which is misaligned: it must be a multiple "
     "of 16"},
    {"MisalignedStoredPointer", "x[i] = *(global int *)((global char *)cursor + 1); //!",
     "reads 4 bytes at offset 1 of the global variable 'counts', which is misaligned"},
    {"IndexThatOverflows", "x[(i + INT_MAX) + 1] = 0; //!", "offset -8589934592 of argument 0"},
    {"SelectedPointer", "global int *p = i & 1 ? in : x;\nx[i] = p[i + 1]; //!",
     "offset 256 of argument 1 ('in')"},
    {"AdvancedPointer", "global int *p = in;\nwhile (*p >= 0) ++p; //!\nx[i] = p - in;",
     "offset 256 of argument 1 ('in')"},
    {"PointerInAStruct", "struct { global int *p; } s = {x}, *t = &s;\nt->p[64] = 0; //!",
     "offset 256 of argument 0 ('x')"},
    {"PointerInAnArray", "global int *all[2] = {x, in};\nx[i] = all[i & 1][i + 1]; //!",
     "offset 256 of argument 1 ('in')"},
    {"PointerInAVariable", "x[i] = cursor[i - 1000]; //!",
     "offset -4000 of the global variable 'counts'"},
    {"PointerThroughAnInteger", "*(global int *)((ulong)x + 4 * i + 4) = 0; //!",
     "offset 256 of argument 0 ('x')"},
    {"WildPointer", "x[i] = *(global int *)(0x7000L + in[i]); //!",
     "at address 0x7000, through a pointer that leads to no memory"},
    {"GenericPointer", "int own = i, *p = i < 5 ? (int *)x : &own;\nx[i] = p[1]; //!",
     "work-item 5 of kernel 'k' reads 4 bytes at offset 4 of the private variable 'own'"},
    {"VectorLoad", "x[i] = vload3(0, in + i).z; //!",
     "work-item 62 of kernel 'k' reads 12 bytes at offset 248"},
    {"HalfStore", "vstore_half(1.f, 128 + i, (global half *)x); //!",
     "writes 2 bytes at offset 256"},
    {"Atomic", "atomic_inc(x + 2 * i); //!",
     "work-item 32 of kernel 'k' atomically updates 4 bytes at offset 256"},
    {"StructCopy", "global Item *items = (global Item *)x;\nitems[i] = items[0]; //!",
     "writes 16 bytes at offset 256"},
    {"AsyncCopy",
     "event_t e = async_work_group_copy(tile, in + 56, 16, 0); //!\nwait_group_events(1, &e);",
     "offset 256 of argument 1 ('in')"},
    {"AmongSubGroupFunctions", "x[i] = sub_group_reduce_add(in[i + 1]); //!",
     "work-item 63 of kernel 'k' reads"},
    {"WhileOthersSpin", "if (i == 0) x[-1] = 0, atomic_inc(x); //!\nelse while (!atomic_or(x, 0));",
     "offset -4"},

    {"BarrierInABranch", "if (l < 8)\nBARRIER; //!",
     "work-item 0 of kernel 'k' waits at a barrier that work-item 8 of its group does not reach"},
    {"ReturnBeforeABarrier", "if (i == 48) return;\nBARRIER; //!",
     "work-item 49 of kernel 'k' waits at a barrier that work-item 48"},
    {"DifferentBarriers", "if (l & 1) BARRIER;\nelse BARRIER; //!",
     "work-item 0 of kernel 'k' waits at a barrier that work-item 1 "},
    {"BarrierInADivergentLoop", "for (int j = l; j < 20; j += 16)\nBARRIER; //!",
     "barrier that work-item 4 "},

    {"ReadAfterWrite", "tile[l] = i;\nx[i] = tile[0]; //!",
     "work-item 1 of kernel 'k' reads offset 0 of the local variable 'tile' in a race with "
     "work-item 0"},
    {"WriteAfterRead", "scratch[l] = i; //!\nx[i] = scratch[15 - l];",
     "work-item 8 of kernel 'k' writes offset 32 of argument 3 ('scratch') in a race with "
     "work-item 7"},
    {"WriteAfterWrite", "one = l; //!\nBARRIER; x[i] = one;",
     "work-item 1 of kernel 'k' writes offset 0 of the local variable 'one' in a race"},
    {"NoBarrierAtTheEndOfALoop",
     "for (int j = 0; j < 2; ++j) {\ntile[l] = j;\nBARRIER; x[i] += tile[15 - l]; //!\n}",
     "work-item 8 of kernel 'k' reads offset 28 of the local variable 'tile' in a race"},
    {"AtomicBeforeItsStart", "if (l == 0) one = 0;\natomic_inc(&one); //!",
     "work-item 1 of kernel 'k' atomically updates"},
    {"SharedSum", "if (l == 0) one = 0;\nBARRIER; one += 1; //!",
     "work-item 1 of kernel 'k' writes offset 0"},
    {"AgreementThatEnds", "one = 0;\nif (l == 9) one = 1; //!", "work-item 9 of kernel 'k' writes"},
    {"VolatileInPlaceOfABarrier",
     "volatile local int *v = tile;\nv[l] = i; BARRIER;\nif (l < 8) v[l] += v[l + 8]; //!\nif (l < "
     "4) v[l] += v[l + 4];",
     "work-item 4 of kernel 'k' writes offset 16 of the local variable 'tile' in a race with "
     "work-item 0"},
    {"RaceThroughAGenericPointer",
     "int *p = in[i] < 0 ? (int *)x : (int *)tile;\np[l / 2] = l; //!",
     "in a race with work-item 0"},
    {"ReadBeforeACopyEnds",
     "event_t e = async_work_group_copy(tile, in, 16, 0);\nx[i] = tile[0]; "
     "//!\nwait_group_events(1, &e);",
     "in a race with work-item 0"},
};

constexpr Case correct[] = {
    {"EndsOfObjects",
     "global int *end = in + 64;\nx[i] = end[-1 - i] + (in - 1)[i + 1] + (none ? *none : 0);",
     "63"},
    {"SwappedPointers",
     "local int *a = tile, *b = scratch;\na[l] = 1;\nfor (int j = 0; j < 3; ++j) {\n"
     "BARRIER; b[l] = a[l] + a[15 - l];\nlocal int *t = a; a = b; b = t;\n}\nx[i] = a[l];",
     "8"},
    {"StoredPointers",
     "int a[2] = {1, 2}, b[2] = {3, 4};\ntile[l] = 5; BARRIER;\n"
     "int *ends[4] = {a + 2, b + 2, tile + 16, in + 64};\nx[i] = ends[i & 3][-1] + cursor[3];",
     "i % 4 == 3 ? 63 : i % 4 == 2 ? 5 : 2 + i % 4 * 2"},
    {"Integers",
     "const ulong apart = (ulong)in - (ulong)x;\nx[i] = *(global int *)((ulong)(x + i) + apart) +\n"
     "*(global int *)((ulong)(in + i) & ~15UL);",
     "i + (i & ~3)"},
    {"Calls",
     "Item item = {{i, l, 7}};\ntile[l] = 1;\nx[i] = third(item, i % 3) + get(tile, l) + get(in, "
     "2);",
     "3 + (i % 3 == 0 ? i : i % 3 == 1 ? i % 16 : 7)"},
    {"GuardedRead", "if (l == 3) one = i;\nx[i] = l == 3 ? one : i;", "i"},
    {"SameValueFromAll", "one = get_group_id(0);\nx[i] = one;", "i / 16"},
    {"BytesOfOneWord", "((local char *)tile)[l] = 1; BARRIER;\nx[i] = tile[l / 4];", "0x01010101"},
    {"ComponentsOfOneVector",
     "local int4 v[4];\nif (l % 4 == 0) v[l / 4].x = 1;\nif (l % 4 == 1) v[l / 4].zy = (int2)(3, "
     "2);\n"
     "if (l % 4 == 2) v[l / 4].w = 4;\nif (l % 4 == 2) x[i] = v[l / 4].w;\nBARRIER; x[i] = v[1].x "
     "+ v[1].y + v[2].z + v[3].w;",
     "10"},
    {"Structs",
     "local Item items[16];\nitems[l] = ((global Item *)in)[l]; BARRIER;\nItem item = items[15 - "
     "l];\nx[i] = item.a[i % 3];",
     "60 - i % 16 * 4 + i % 3"},
    {"Atomics",
     "if (l == 0) one = 0;\nBARRIER; tile[atomic_inc(&one)] = 2; BARRIER;\nx[i] = one + tile[l];",
     "18"},
    {"ExchangeLoop",
     "if (l == 0) one = 0;\nBARRIER;\nfor (int old = one; atomic_cmpxchg(&one, old, old + 2) != "
     "old;) old = one;\n"
     "BARRIER; x[i] = one;",
     "32"},
    {"LastOneSums",
     "if (l == 0) one = 0;\nBARRIER; tile[l] = l; mem_fence(CLK_LOCAL_MEM_FENCE);\n"
     "if (atomic_inc(&one) == 15) for (int j = 1; j < 16; ++j) tile[0] += tile[j];\nBARRIER; x[i] "
     "= tile[0];",
     "120"},
    {"AsyncCopies",
     "event_t e = async_work_group_strided_copy(tile, in + 3, 16, 4, 0);\nwait_group_events(1, "
     "&e);\nx[i] = tile[15 - l];",
     "63 - i % 16 * 4"},
    {"SubGroupBarrier", "tile[l] = i; sub_group_barrier(CLK_LOCAL_MEM_FENCE);\nx[i] = tile[l ^ 1];",
     "i ^ 1"},
    {"GroupFunctions",
     "tile[l] = sub_group_scan_inclusive_add(1); BARRIER;\nx[i] = work_group_reduce_add(tile[15 - "
     "l]);",
     "136"},
    {"WholeGroupReturns", "x[i] = 0;\nif (get_group_id(0) == 1) return;\nBARRIER; x[i] = 3;", "3"},
    {"Builtins",
     "float whole; int e;\nx[i] = fract(i + .5f, &whole) * 2 + whole + frexp(8.f, &e) * 2 + e + "
     "printf(\"%s\", \"\");",
     "i + 6"},
};

class Checked : public testing::Test, public Session {
public:
  Checked() : Session(devices().front()) { std::iota(ids.begin(), ids.end(), 0); }

  /// The event's status. The report, if any, goes to `printed`.
  cl_int launch(cl_kernel kernel, const Range &range = {{64}, {16}}) {
    testing::internal::CaptureStderr();
    Event event;
    check(enqueue(kernel, range, event.out()));
    clWaitForEvents(1, event.address());
    printed = testing::internal::GetCapturedStderr();
    return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
  }

  cl_int launchBody(const std::string &body, const std::string &options = "") {
    const Kernel kernel = buildKernel(sourceOf(body), "-cl-std=CL3.0 -w " + options);
    const Buffer in = allocate(256, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, ids.data());
    x = makeBuffer(ids);
    setArguments(kernel, x, in, Buffer(), Local{64});
    return launch(kernel);
  }

  testing::AssertionResult reports(std::string_view part) const {
    return testing::AssertionResult(printed.find(part) != std::string::npos)
           << "'" << part << "' in:\n"
           << printed;
  }

  std::vector<int> ids = std::vector<int>(64);
  Buffer x;
  std::string printed;
};

TEST_F(Checked, ReportsEachFaultAtItsLineAndFailsTheEvent) {
  ASSERT_TRUE(isChecked);
  for (const Case &fault : faults) {
    SCOPED_TRACE(fault.name);
    EXPECT_EQ(launchBody(fault.body), CL_INVALID_OPERATION);
    const std::string source = sourceOf(fault.body);
    const auto line = 1 + std::ranges::count(source.substr(0, source.find("//!")), '\n');
    EXPECT_TRUE(printed.starts_with(fmt::format("program.cl:{}:", line))) << printed;
    EXPECT_TRUE(reports(fault.expected));
  }
}

TEST_F(Checked, LetsCorrectKernelsThrough) {
  for (const Case &kernel : correct) {
    SCOPED_TRACE(kernel.name);
    const std::string wrong = fmt::format("\nx[i] -= {};", kernel.expected);
    EXPECT_EQ(launchBody(kernel.body + wrong), CL_COMPLETE) << printed;
    EXPECT_EQ(read<int>(x), std::vector<int>(64));
  }
}

TEST_F(Checked, QuotesTheLineItsCallerAndTheOtherSideOfARace) {
  for (const char *options : {"", "-cl-opt-disable", "-g", "-g -O0"}) {
    launchBody("tile[l] = 1;\nx[i] = get(tile, 0);", options);
    EXPECT_TRUE(reports("program.cl:4:40: error: work-item 1 of kernel 'k' reads offset 0"));
    EXPECT_TRUE(reports("    4 | int get(const int *p, int at) { return p[at]; }\n      | " +
                        std::string(39, ' ') + "^\n"));
    EXPECT_TRUE(reports("program.cl:11:8: note: 'get' is called from here\n"));
    EXPECT_TRUE(reports("program.cl:10:9: note: work-item 0 writes it here"));
    EXPECT_TRUE(reports("work-item 1 has local id 1 in group 0\n"));
    EXPECT_NE(messages().find("program.cl:4:40: work-item 1"), std::string::npos);
  }
}

constexpr const char *poke = "kernel void poke(global int *p, int at) { p[at] = -1; }";

TEST_F(Checked, KeepsASubBufferToItselfAndTheQueueUsable) {
  const Kernel kernel = buildKernel(poke);
  const Buffer whole = makeBuffer(std::vector<int>(96));
  const cl_buffer_region region{128, 128};
  const Buffer part(create(clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
  for (const int at : {-1, 32, 31}) {
    setArguments(kernel, part, at);
    EXPECT_EQ(launch(kernel, {{1}}), at == 31 ? CL_COMPLETE : CL_INVALID_OPERATION);
  }
  std::vector<int> expected(96);
  expected[63] = -1;
  EXPECT_EQ(read<int>(whole), expected);
}

TEST_F(Checked, TakesHostMemoryAtAnyAlignment) {
  const Kernel kernel = buildKernel(R"(
      kernel void copy(global int16 *rows) {
        global int16 *stored[2] = {rows, rows + 1};
        rows[1] = *stored[get_global_id(0)] + 1;
      })");
  alignas(64) std::array<int, 36> memory{};
  const Buffer rows = allocate(128, CL_MEM_USE_HOST_PTR, &memory[4]);
  setArguments(kernel, rows);
  EXPECT_EQ(launch(kernel, {{1}}), CL_COMPLETE) << printed;
  EXPECT_EQ(read<int>(rows).back(), 1);

  alignas(64) std::array<int, 20> own{};
  const Kernel direct = buildKernel("kernel void count(global int16 *row) { *row += 1; }");
  check(clSetKernelArgSVMPointer(direct, 0, &own[4]));
  EXPECT_EQ(launch(direct, {{1}}), CL_COMPLETE) << printed;
  EXPECT_EQ(own.back(), 1);
}

TEST_F(Checked, KnowsBlocksOfSharedMemoryAndLetsTheHostsOwnThrough) {
  const auto allocateShared = [&](cl_svm_mem_flags flags) {
    return static_cast<int *>(clSVMAlloc(context, flags | CL_MEM_SVM_FINE_GRAIN_BUFFER, 40, 0));
  };
  int *block = allocateShared(CL_MEM_READ_WRITE), *fixed = allocateShared(CL_MEM_READ_ONLY);
  const Kernel direct = buildKernel(poke),
               stored = buildKernel("typedef struct { global int *p; } Box; kernel void poke(Box "
                                    "box, int at) { box.p[at] = -1; }",
                                    "-cl-std=CL3.0");
  const std::tuple<int *, int, const char *> tries[] = {
      {block + 4, -4, nullptr},        {block + 10, -1, nullptr},
      {ids.data() + 9, -9, nullptr},   {block + 4, 6, "offset 40 of"},
      {block + 4, -5, "offset -4 of"}, {fixed, 0, "is read-only"}};
  for (const auto &[pointer, at, complaint] : tries) {
    check(clSetKernelArgSVMPointer(direct, 0, pointer));
    setArgument(direct, 1, at);
    setArguments(stored, pointer, at);
    for (const cl_kernel kernel : {cl_kernel(direct), cl_kernel(stored)}) {
      EXPECT_EQ(launch(kernel, {{1}}), complaint ? CL_INVALID_OPERATION : CL_COMPLETE) << printed;
      EXPECT_TRUE(complaint ? reports(complaint) : testing::AssertionResult(pointer[at] == -1));
    }
  }
  clSVMFree(context, block);
  clSVMFree(context, fixed);
}

TEST_F(Checked, KnowsUnifiedMemoryAndDeviceAddresses) {
  const Buffer buffer = addressedBuffer(context, std::vector<int>(10));
  void *unified = allocateUnified(context, device, CL_MEM_TYPE_DEVICE_INTEL, 40);
  const Kernel direct = buildKernel(poke),
               stored =
                   buildKernel("kernel void poke(ulong p, int at) { ((global int *)p)[at] = -1; }");
  for (const bool isUnified : {true, false})
    for (const int at : {-4, 5, -5, 6}) {
      const cl_ulong middle =
          16 + (isUnified ? reinterpret_cast<cl_ulong>(unified) : addressesOf(buffer)[0]);
      check(isUnified ? WEFT_CALL(clSetKernelArgMemPointerINTEL)(direct, 0,
                                                                 reinterpret_cast<void *>(middle))
                      : WEFT_CALL(clSetKernelArgDevicePointerEXT)(direct, 0, middle));
      setArgument(direct, 1, at);
      setArguments(stored, middle, at);
      for (const cl_kernel kernel : {cl_kernel(direct), cl_kernel(stored)}) {
        const bool isInside = at == -4 || at == 5;
        EXPECT_EQ(launch(kernel, {{1}}), isInside ? CL_COMPLETE : CL_INVALID_OPERATION) << printed;
        EXPECT_TRUE(isInside || reports(at < 0 ? "offset -4 of" : "offset 40 of")) << printed;
      }
    }
}

TEST_F(Checked, NamesWorkItemsInEdgeGroupsAndArgumentsBehindImages) {
  const Kernel kernel =
      buildKernel(R"(kernel void k(read_only image2d_t image, sampler_t how, global int *x) {
    local int one;
    if (get_global_id(0) > 14 && get_global_id(1) == 24) one = get_global_id(0);
    x[get_global_linear_id()] = read_imagei(image, how, (int2)(99, -99)).x;
  })",
                  "-cl-std=CL3.0");
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 8, 8};
  const Buffer image(
      create(clCreateImage, context, CL_MEM_COPY_HOST_PTR, &format, &shape, ids.data()));
  const cl_sampler_properties properties[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0};
  cl_sampler sampler = create(clCreateSamplerWithProperties, context, properties);
  x = allocate(35 * sizeof(int));
  setArguments(kernel, image, sampler, x);
  EXPECT_EQ(launch(kernel, {{7, 5}, {4, 3}, {10, 20}}), CL_INVALID_OPERATION);
  EXPECT_TRUE(reports("work-item (16, 24) of kernel 'k' writes offset 0 of the local variable "
                      "'one' in a race with work-item (15, 24)"));
  EXPECT_TRUE(reports("has local id (2, 1) in group (1, 1)"));
  EXPECT_EQ(launch(kernel, {{6, 6}, {4, 3}}), CL_INVALID_OPERATION);
  EXPECT_TRUE(
      reports("work-item (5, 5) of kernel 'k' writes 4 bytes at offset 140 of argument 2 ('x')"));
  clReleaseSampler(sampler);
}

TEST_F(Checked, ChecksABinaryThatHasNoLines) {
  std::ifstream file(WEFT_SOURCE_DIR "/tests/compiler/binaries/version-1.bin", std::ios::binary);
  const std::vector<unsigned char> binary(std::istreambuf_iterator<char>(file), {});
  const size_t size = binary.size();
  const unsigned char *bytes = binary.data();
  const Program program(
      create(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr));
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  const Kernel kernel = makeKernel(program, "reverse");
  x = makeBuffer(std::vector<int>(7));
  setArguments(kernel, x, std::array<cl_float4, 2>{}, Local{8 * sizeof(int)});
  EXPECT_EQ(launch(kernel, {{8}, {8}}), CL_INVALID_OPERATION);
  EXPECT_TRUE(reports("error: work-item 7 of kernel 'reverse' reads 4 bytes at offset 28"));
  EXPECT_TRUE(reports("a binary that has no source lines"));
}

TEST_F(Checked, ShowsWhatWasPrintedBeforeTheFault) {
  testing::internal::CaptureStdout();
  launchBody(R"(if (i == 5) printf("at %d\n", -i), x[-i] = 0, printf("never");)");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "at -5\n");
}

TEST_F(Checked, LosesNothingThatIsPrinted) {
  testing::internal::CaptureStdout();
  launchBody("for (int n = 0; n < 100; ++n) printf(\"" + std::string(1000, '.') + "\");");
  EXPECT_EQ(testing::internal::GetCapturedStdout().size(), 64U * 100 * 1000);
}

} // namespace
} // namespace weft::test
