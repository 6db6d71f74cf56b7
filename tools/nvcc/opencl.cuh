// As much of OpenCL C as the benchmark's kernels use, for nvcc. Ids have 32 bits, as in CUDA code.

#define FUNCTION static __device__ __forceinline__

typedef unsigned uint;
typedef unsigned char uchar;

template <class T, int N> struct alignas(N == 3 ? 4 * sizeof(T) : N * sizeof(T)) Vector;

template <class T> struct alignas(2 * sizeof(T)) Vector<T, 2> {
  Vector() = default;
  __device__ Vector(T all) : x(all), y(all) {}
  __device__ Vector(T x, T y) : x(x), y(y) {}
  T x, y;
};

template <class T> struct alignas(4 * sizeof(T)) Vector<T, 3> {
  Vector() = default;
  __device__ Vector(T all) : x(all), y(all), z(all) {}
  __device__ Vector(T x, T y, T z) : x(x), y(y), z(z) {}
  T x, y, z;
};

template <class T> struct alignas(4 * sizeof(T)) Vector<T, 4> {
  Vector() = default;
  __device__ Vector(T all) : x(all), y(all), z(all), w(all) {}
  __device__ Vector(T x, T y, T z, T w) : x(x), y(y), z(z), w(w) {}
  __device__ Vector<T, 3> xyz() const { return {x, y, z}; }
  __device__ void add3(Vector<T, 3> v) { x += v.x, y += v.y, z += v.z; }
  T x, y, z, w;
};

template <class R, class T, class F> FUNCTION Vector<R, 2> each(Vector<T, 2> a, Vector<T, 2> b, F f) {
  return {f(a.x, b.x), f(a.y, b.y)};
}
template <class R, class T, class F> FUNCTION Vector<R, 3> each(Vector<T, 3> a, Vector<T, 3> b, F f) {
  return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z)};
}
template <class R, class T, class F> FUNCTION Vector<R, 4> each(Vector<T, 4> a, Vector<T, 4> b, F f) {
  return {f(a.x, b.x), f(a.y, b.y), f(a.z, b.z), f(a.w, b.w)};
}

#define OPERATOR(op)                                                                               \
  template <class T, int N> FUNCTION Vector<T, N> operator op(Vector<T, N> a, Vector<T, N> b) {    \
    return each<T>(a, b, [](T x, T y) { return x op y; });                                         \
  }                                                                                                \
  template <class T, int N> FUNCTION Vector<T, N> operator op(Vector<T, N> a, decltype(a.x) b) {   \
    return a op Vector<T, N>(b);                                                                   \
  }                                                                                                \
  template <class T, int N> FUNCTION Vector<T, N> operator op(float a, Vector<T, N> b) {           \
    return Vector<T, N>(a) op b;                                                                   \
  }                                                                                                \
  template <class T, int N> FUNCTION void operator op##=(Vector<T, N> &a, Vector<T, N> b) {        \
    a = a op b;                                                                                    \
  }
OPERATOR(+)
OPERATOR(-)
OPERATOR(*)
OPERATOR(>>)

using Float2 = Vector<float, 2>;
using Float3 = Vector<float, 3>;
using Float4 = Vector<float, 4>;
using Uint2 = Vector<uint, 2>;
using Uchar4 = Vector<uchar, 4>;
#define float2 Float2
#define float3 Float3
#define float4 Float4
#define uint2 Uint2
#define uchar4 Uchar4

FUNCTION float2 convert_float2(uint2 v) { return {float(v.x), float(v.y)}; }
FUNCTION float4 convert_float4(uchar4 v) { return {float(v.x), float(v.y), float(v.z), float(v.w)}; }
FUNCTION uchar4 convert_uchar4_sat_rte(float4 v) {
  return each<uchar>(v, v, [](float x, float) { return uchar(min(__float2uint_rn(x), 255U)); });
}

FUNCTION float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FUNCTION float3 normalize(float3 v) { return v * rnorm3df(v.x, v.y, v.z); }
FUNCTION int clamp(int x, int low, int high) { return min(max(x, low), high); }
FUNCTION uint rotate(uint x, uint n) { return __funnelshift_l(x, x, n); }
FUNCTION uint bitselect(uint a, uint b, uint mask) { return a ^ ((a ^ b) & mask); }
FUNCTION uint mul_hi(uint a, uint b) { return __umulhi(a, b); }
FUNCTION uint atomic_inc(uint *p) { return atomicAdd(p, 1); }
FUNCTION uint atomic_add(uint *p, uint n) { return atomicAdd(p, n); }
template <class T> FUNCTION T sincos(T x, T *cosine) {
  T sine;
  sincos(x, &sine, cosine);
  return sine;
}

#define AXIS(name, d) (d == 0 ? name.x : d == 1 ? name.y : name.z)
#define get_local_id(d) AXIS(threadIdx, d)
#define get_local_size(d) AXIS(blockDim, d)
#define get_group_id(d) AXIS(blockIdx, d)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (AXIS(gridDim, d) * get_local_size(d))
#define barrier(flags) __syncthreads()
#define M_PI_F 3.14159265f
#define kernel extern "C" __global__
#define local __shared__
#define SHARED(type, name) extern __shared__ type name[];
