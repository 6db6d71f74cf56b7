// For tools/check-packages: runs answer.spvasm, once assembled, on the platform that is called Weft.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdio.h>
#include <string.h>

static cl_platform_id findWeft(void) {
  cl_platform_id platforms[16];
  cl_uint count = 0;
  clGetPlatformIDs(16, platforms, &count);
  for (cl_uint i = 0; i < count && i < 16; ++i) {
    char name[256] = "";
    clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strcmp(name, "Weft") == 0) return platforms[i];
  }
  return NULL;
}

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  cl_platform_id platform = findWeft();
  if (!file || !platform) {
    puts(file ? "no platform is called Weft" : "name the module");
    return 1;
  }
  char module[4096];
  const size_t bytes = fread(module, 1, sizeof module, file), one = 1;

  // A call that fails leaves a null handle, and so no answer.
  cl_device_id device = NULL;
  cl_uint answer = 0;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  cl_program program = clCreateProgramWithIL(context, module, bytes, NULL);
  clBuildProgram(program, 0, NULL, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "answer", NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof answer, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof out, &out);
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof answer, &answer, 0, NULL, NULL);
  printf("%u from SPIR-V on Weft\n", answer);
  return 0;
}
