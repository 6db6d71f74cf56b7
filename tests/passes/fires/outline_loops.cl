// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 256 --emit final
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=outline-loops %{compile} | FileCheck '%s' --check-prefix=OFF

// Each region's loop becomes a function, which another thread can generate.
// CHECK-COUNT-4: define internal void @stages.groups.
// OFF-NOT: @stages.groups.
#define FOUR(s) s s s s
kernel void stages(global uint *p, local uint *t) {
  uint l = get_local_id(0), x = p[get_global_id(0)];
  FOUR(FOUR(FOUR(FOUR(x = (x ^ x >> 7) * 9 + l;))) t[l] = x; barrier(CLK_LOCAL_MEM_FENCE); x = t[l ^ 1]; t += 256;)
  p[get_global_id(0)] = x;
}
