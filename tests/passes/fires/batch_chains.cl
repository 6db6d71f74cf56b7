// DEFINE: %{compile} = %weft compile '%s' --arch avx2 --local-size 64 --emit final
// RUN: %{compile} | FileCheck '%s'
// RUN: env WEFT_DISABLE_PASSES=batch-chains %{compile} | FileCheck '%s' --check-prefix=OFF

// 24 chains do not fit 16 registers, so the loop runs once for each batch of them.
// CHECK-COUNT-2: icmp {{.*}} %rounds{{$}}
// OFF: icmp {{.*}} %rounds{{$}}
// OFF-NOT: icmp {{.*}} %rounds{{$}}
kernel void iterate(global float *p, int rounds) {
  size_t i = get_global_id(0);
  float chains[24];
  for (int c = 0; c < 24; ++c) chains[c] = p[i + 64 * c];
  for (int round = 0; round < rounds; ++round)
    for (int c = 0; c < 24; ++c) chains[c] = chains[c] * chains[c] + 1;
  for (int c = 0; c < 24; ++c) p[i + 64 * c] = chains[c];
}
