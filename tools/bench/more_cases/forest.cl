// Walking the trees of a random forest.
//@ global 32640
//@ local 96
//@ out float 32768
//@ in float 524288 0 1
//@ in int 8192 0 16
//@ in float 8192 0 1
kernel void run(global float *score, global const float *samples, global const int *feature, global const float *threshold) {
  global const float *sample = samples + get_global_id(0) * 16;
  float sum = 0;
  for (int tree = 0; tree < 16; ++tree) {
    int node = 1;
    while (node < 256) node = 2 * node + (sample[feature[tree * 512 + node]] > threshold[tree * 512 + node]);
    sum += threshold[tree * 512 + node];
  }
  score[get_global_id(0)] = sum;
}
