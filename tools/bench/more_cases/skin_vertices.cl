// Deforms a character's mesh by blending four bone matrices for each vertex.
//@ global 200064
//@ local 64
//@ out float 200000*8
//@ in float 200000*8 -1 1
//@ in uchar 800000 0 96
//@ in uchar 800000 1 256
//@ in float 96*12 -1 1
//@ value uint 200000
//@ options -cl-mad-enable
//@ tolerance 1e-4
typedef struct {
  float position[3];
  float normal[3];
  float uv[2];
} Vertex;

typedef struct {
  float4 row[3];
} Bone;

float3 transform(const Bone *m, float4 v) {
  return (float3)(dot(m->row[0], v), dot(m->row[1], v), dot(m->row[2], v));
}

__kernel void run(__global Vertex *posed, __global const Vertex *rest,
                  __global const uchar4 *joints, __global const uchar4 *weights,
                  __constant Bone *bones, uint count) {
  const uint i = get_global_id(0);
  if (i >= count) return;
  const uchar4 j = joints[i];
  float4 w = convert_float4(weights[i]);
  w /= w.x + w.y + w.z + w.w;
  Bone blend;
  for (int r = 0; r < 3; r++)
    blend.row[r] = w.x * bones[j.x].row[r] + w.y * bones[j.y].row[r] + w.z * bones[j.z].row[r] +
                   w.w * bones[j.w].row[r];
  Vertex v = rest[i];
  vstore3(transform(&blend, (float4)(vload3(0, v.position), 1.0f)), 0, v.position);
  vstore3(normalize(transform(&blend, (float4)(vload3(0, v.normal), 0.0f))), 0, v.normal);
  posed[i] = v;
}
