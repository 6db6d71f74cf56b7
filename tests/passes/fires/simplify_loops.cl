// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit final
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=simplify-loops %{compile} | FileCheck '%s' --check-prefix=OFF

// What all work-items compute alike moves before the loop over groups.
// CHECK: fdiv float %a, %b
// CHECK: {{^}}group.loop:
// OFF: {{^}}group.loop:
// OFF: fdiv float %a, %b
kernel void scale(global float *p, float a, float b) { p[get_global_id(0)] *= a / b; }
