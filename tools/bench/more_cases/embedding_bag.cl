// Takes the weighted mean of the embedding rows in each bag of a recommendation model's features.
//@ global 64 4096
//@ local 64 4
//@ out float 4096*64
//@ in float 40000*64 -1 1
//@ in long 80000 0 40000
//@ sorted long 4097 0 80000
//@ in float 80000 0.1 1
//@ value int 64
//@ value long 0
__kernel void run(__global float *output, __global const float *table,
                  __global const long *indices, __global const long *offsets,
                  __global const float *weights, const int dim, const long padding_index) {
  const size_t feature = get_global_id(0), bag = get_global_id(1);
  if (feature >= dim) return;
  float sum = 0.0f, total = 0.0f;
  for (long i = offsets[bag]; i < offsets[bag + 1]; ++i) {
    const long row = indices[i];
    if (row == padding_index) continue;
    sum += weights[i] * table[row * dim + feature];
    total += weights[i];
  }
  output[bag * dim + feature] = total > 0.0f ? sum / total : 0.0f;
}
