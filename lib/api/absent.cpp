// The entry points of optional features that Weft does not have. Each checks its first handle and
// then answers as OpenCL 3.0 says for a device without the feature.

#include "api/entry.h"
#include "runtime/event.h"
#include "runtime/kernel.h"

#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

using namespace weft;

namespace {

constexpr const char *pipes = "pipes", *fission = "cl_ext_device_fission",
                     *graphics = "sharing with OpenGL or EGL";

Error lacking(const char *feature, cl_int code) {
  return {code, "Weft does not support {}", feature};
}

template <class Raw>
cl_int refuse(Raw *handle, const char *feature, cl_int code = CL_INVALID_OPERATION,
              const char *call = __builtin_FUNCTION()) {
  return guarded(handle, [&](auto &) { throw lacking(feature, code); }, call);
}

template <class Raw>
std::nullptr_t refuseToCreate(Raw *handle, cl_int *codeOut, const char *feature,
                              cl_int code = CL_INVALID_OPERATION,
                              const char *call = __builtin_FUNCTION()) {
  give(codeOut, refuse(handle, feature, code, call));
  return nullptr;
}

} // namespace

// Pipes

cl_mem clCreatePipe(cl_context handle, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties *,
                    cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, pipes);
}

cl_int clGetPipeInfo(cl_mem handle, cl_pipe_info, size_t, void *, size_t *) {
  return refuse(handle, pipes, CL_INVALID_MEM_OBJECT);
}

// The extension that came before OpenCL 1.2's sub-devices

cl_int clCreateSubDevicesEXT(cl_device_id handle, const cl_device_partition_property_ext *, cl_uint,
                             cl_device_id *, cl_uint *) {
  return refuse(handle, fission, CL_INVALID_VALUE);
}

cl_int clRetainDeviceEXT(cl_device_id handle) { return refuse(handle, fission, CL_INVALID_DEVICE); }

cl_int clReleaseDeviceEXT(cl_device_id handle) {
  return refuse(handle, fission, CL_INVALID_DEVICE);
}

// Other kinds of kernel and queue

cl_program clCreateProgramWithBuiltInKernels(cl_context handle, cl_uint count,
                                             const cl_device_id *devices, const char *,
                                             cl_int *codeOut) {
  return creating(handle, codeOut, [&](Context &context) -> cl_program {
    for (cl_device_id device : nonEmptyListOf(count, devices, "device_list"))
      context.device(device);
    throw lacking("built-in kernels", CL_INVALID_VALUE);
  });
}

cl_int clSetProgramReleaseCallback(cl_program handle, void(CL_CALLBACK *)(cl_program, void *),
                                   void *) {
  return refuse(handle, "clean-up kernels");
}

cl_int clSetDefaultDeviceCommandQueue(cl_context handle, cl_device_id device, cl_command_queue) {
  return guarded(handle, [&](Context &context) {
    context.device(device);
    throw lacking("on-device queues", CL_INVALID_OPERATION);
  });
}

// Sharing with OpenGL and EGL

cl_int clGetGLContextInfoKHR(const cl_context_properties *, cl_gl_context_info, size_t, void *,
                             size_t *) {
  return guarded([] { throw lacking(graphics, CL_INVALID_OPERATION); });
}

cl_mem clCreateFromGLBuffer(cl_context handle, cl_mem_flags, cl_GLuint, cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics, CL_INVALID_CONTEXT);
}

cl_mem clCreateFromGLTexture(cl_context handle, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                             cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics, CL_INVALID_CONTEXT);
}

cl_mem clCreateFromGLTexture2D(cl_context handle, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                               cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics, CL_INVALID_CONTEXT);
}

cl_mem clCreateFromGLTexture3D(cl_context handle, cl_mem_flags, cl_GLenum, cl_GLint, cl_GLuint,
                               cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics, CL_INVALID_CONTEXT);
}

cl_mem clCreateFromGLRenderbuffer(cl_context handle, cl_mem_flags, cl_GLuint, cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics, CL_INVALID_CONTEXT);
}

cl_event clCreateEventFromGLsyncKHR(cl_context handle, cl_GLsync, cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics, CL_INVALID_CONTEXT);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue handle, cl_uint, const cl_mem *, cl_uint,
                                 const cl_event *, cl_event *) {
  return refuse(handle, graphics, CL_INVALID_CONTEXT);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue handle, cl_uint, const cl_mem *, cl_uint,
                                 const cl_event *, cl_event *) {
  return refuse(handle, graphics, CL_INVALID_CONTEXT);
}

cl_int clGetGLObjectInfo(cl_mem handle, cl_gl_object_type *, cl_GLuint *) {
  return refuse(handle, graphics, CL_INVALID_GL_OBJECT);
}

cl_int clGetGLTextureInfo(cl_mem handle, cl_gl_texture_info, size_t, void *, size_t *) {
  return refuse(handle, graphics, CL_INVALID_GL_OBJECT);
}

cl_mem clCreateFromEGLImageKHR(cl_context handle, CLeglDisplayKHR, CLeglImageKHR, cl_mem_flags,
                               const cl_egl_image_properties_khr *, cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics);
}

cl_event clCreateEventFromEGLSyncKHR(cl_context handle, CLeglSyncKHR, CLeglDisplayKHR,
                                     cl_int *codeOut) {
  return refuseToCreate(handle, codeOut, graphics);
}

cl_int clEnqueueAcquireEGLObjectsKHR(cl_command_queue handle, cl_uint, const cl_mem *, cl_uint,
                                     const cl_event *, cl_event *) {
  return refuse(handle, graphics);
}

cl_int clEnqueueReleaseEGLObjectsKHR(cl_command_queue handle, cl_uint, const cl_mem *, cl_uint,
                                     const cl_event *, cl_event *) {
  return refuse(handle, graphics);
}
