// DEFINE: %{compile} = %weft compile '%s' --device cuda --arch sm_75 --emit asm
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=ptx-read-only %{compile} | FileCheck '%s' --check-prefix=OFF

// A buffer that is only read goes through the read-only cache, even across a barrier.
// CHECK: ld.global.nc.b32
// OFF: ld.global.b32
kernel void copy(global int *out, global const int *in) {
  size_t i = get_global_id(0);
  out[i] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  out[i + 1] = in[i];
}
