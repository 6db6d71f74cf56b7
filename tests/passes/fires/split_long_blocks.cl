// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 1 --emit final
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=split-long-blocks %{compile} | FileCheck '%s' --check-prefix=OFF

// 2048 stores in a row are divided among blocks.
// CHECK: store volatile i32 1
// CHECK: br label
// CHECK: store volatile i32 2
// OFF: store volatile i32 1
// OFF-NOT: br label
// OFF: store volatile i32 3
#define FOUR(x) x x x x
kernel void stores(volatile global int *p) {
  FOUR(FOUR(FOUR(FOUR(FOUR(*p = 1; *p = 2;)))))
  *p = 3;
}
