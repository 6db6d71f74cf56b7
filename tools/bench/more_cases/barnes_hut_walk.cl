// Walks a complete quadtree with a private stack to sum each body's Barnes-Hut acceleration.
//@ global 12032
//@ local 128
//@ out float 24000
//@ in float 24000 0 1
//@ in float 21845 0.5 1.5
//@ in float 43690 0.3 0.7
//@ value int 12000
//@ value int 7
//@ value float 0.6
//@ tolerance 1e-4
typedef struct {
  int node;
  ushort x, y;
  int level;
} Cell;

kernel void run(global float2 *accelerations, global const float2 *bodies,
                global const float *densities, global const float2 *centroids, int n, int depth,
                float theta) {
  int i = get_global_id(0);
  if (i >= n) return;
  float2 p = bodies[i], pull = 0;
  Cell stack[32];
  int top = 0;
  stack[top++] = (Cell){0, 0, 0, 0};
  while (top > 0) {
    Cell cell = stack[--top];
    float side = 1.0f / (1 << cell.level);
    float2 d = ((float2)(cell.x, cell.y) + centroids[cell.node]) * side - p;
    float r2 = d.x * d.x + d.y * d.y + 1e-5f;
    if (cell.level == depth || side * side < theta * theta * r2) {
      float inverse = rsqrt(r2);
      pull += d * (densities[cell.node] * side * side * inverse * inverse * inverse);
    } else {
      for (int k = 0; k < 4; k++)
        stack[top++] = (Cell){4 * cell.node + 1 + k, 2 * cell.x + (k & 1), 2 * cell.y + (k >> 1),
                              cell.level + 1};
    }
  }
  accelerations[i] = pull;
}
