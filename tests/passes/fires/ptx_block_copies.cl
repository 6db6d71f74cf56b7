// DEFINE: %{compile} = %weft compile '%s' --device cuda --arch sm_75 --emit asm
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=ptx-block-copies %{compile} | FileCheck '%s' --check-prefix=OFF

// A long struct is copied 16 bytes at a time.
// CHECK: st.global.{{v2.b64|v4.b32}}
// OFF: st.global.b8
typedef struct {
  int4 parts[64];
} Block;
kernel void copy(global Block *to, global const Block *from) { *to = *from; }
