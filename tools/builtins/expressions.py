"""A case of `weft bench` for each built-in function, in which little else takes time."""

from collections.abc import Iterator

ITEMS = 16384
ROUNDS = 64

# The range of the arguments x and y, and the functions that take them.
UNARY = {
    (
        -4,
        4,
    ): "atan atanpi asinh cbrt ceil cos cosh cospi degrees erf erfc exp exp10 exp2 expm1 fabs "
    "floor radians rint round sign sin sinh sinpi tanh trunc",
    (-0.9, 0.9): "acos acospi asin asinpi atanh tan",
    (-0.4, 0.4): "tanpi",
    (0.1, 8): "lgamma log log10 log1p log2 logb rsqrt sqrt tgamma",
    (1.1, 8): "acosh",
}
BINARY = {
    (-4, 4): "atan2 atan2pi copysign fdim fmax fmin hypot maxmag minmag nextafter step",
    (0.5, 8): "fmod pow powr remainder",
}
NATIVE = "cos exp exp10 exp2 log log10 log2 recip rsqrt sin sqrt tan"
OTHERS = {
    "divide": "x / y",
    "clamp": "clamp(x, y / 2, y)",
    "fma": "fma(x, y, x)",
    "fract": "fract(x, &t) + t",
    "frexp": "frexp(x, &k) + k",
    "ilogb": "ilogb(x)",
    "ldexp": "ldexp(x, n)",
    "lgamma_r": "lgamma_r(x, &k) + k",
    "mix": "mix(x, y, x / 8)",
    "modf": "modf(x, &t) + t",
    "pown": "pown(x, n)",
    "remquo": "remquo(x, y, &k) + (k & 7)",
    "rootn": "rootn(x, n)",
    "sincos": "sincos(x, &t) + t",
    "smoothstep": "smoothstep(y / 2, y, x)",
    "cross": "dot(cross(a.xyz, b.xyz), b.zyx)",
    "distance": "distance(a, b)",
    "dot": "dot(a, b)",
    "length": "length(a)",
    "length3": "length(a.xyz)",
    "normalize": "dot(normalize(a), b)",
}
FAST = {
    "fast_distance": "fast_distance(a, b)",
    "fast_length": "fast_length(a)",
    "fast_normalize": "dot(fast_normalize(a), b)",
}
CONVERSIONS = (
    "int int_rte int_sat uint uint_sat uchar_sat_rte short_sat long long_sat ulong_sat_rtp"
)


def arithmetic(real: str, expression: str, bounds: tuple[float, float], tolerance: float) -> str:
    low, high = bounds
    return f"""//@ global {ITEMS}
//@ out {real} {ITEMS}
//@ in {real} {ITEMS + ROUNDS} {low} {high}
//@ in {real} {ITEMS + ROUNDS} {low} {high}
//@ in int {ITEMS + ROUNDS} 1 6
//@ value int {ROUNDS}
//@ tolerance {tolerance}
typedef {real} real;
kernel void run(global real *out, global const real *xs, global const real *ys,
                global const int *ns, int rounds) {{
  size_t id = get_global_id(0);
  real sum = 0;
  for (int r = 0; r < rounds; ++r) {{
    real x = xs[id + r], y = ys[id + r], t;
    int n = ns[id + r], k;
    {real}4 a = ({real}4)(x, y, x + 1, y + 2), b = a.wzxy * x;
    sum += {expression};
  }}
  out[id] = sum;
}}
"""


def pixels(width: int, statement: str) -> str:
    """`statement` reads `width` bytes for the work-item `id`, and writes as many."""
    return f"""//@ global {ITEMS * 32 // max(width // 4, 1)}
//@ out uchar {ITEMS * 128}
//@ in uchar {ITEMS * 128} 0 255
kernel void run(global uchar *out, global const uchar *in) {{
  size_t id = get_global_id(0);
  {statement}
}}
"""


def cases() -> Iterator[tuple[str, str]]:
    positive = (0.5, 8)
    for real in ("float", "double"):
        for table, arguments in ((UNARY, "x"), (BINARY, "x, y")):
            for bounds, names in table.items():
                for name in names.split():
                    yield f"{name}_{real}", arithmetic(real, f"{name}({arguments})", bounds, 1e-4)
        for name, expression in (OTHERS | (FAST if real == "float" else {})).items():
            yield f"{name}_{real}", arithmetic(real, expression, positive, 1e-3)
        for target in CONVERSIONS.split():
            expression = f"(int)convert_{target}(x * 40)"
            yield f"convert_{target}_{real}", arithmetic(real, expression, positive, 1e-4)
        for source, mode in (("long", ""), ("uint", ""), ("long", "_rtz")):
            expression = f"convert_{real}{mode}(({source})n << 28 | r)"
            yield f"from_{source}{mode}_{real}", arithmetic(real, expression, positive, 1e-4)
    for name in NATIVE.split():
        yield f"native_{name}", arithmetic("float", f"native_{name}(x)", (0.2, 1.4), 1e-2)
    for n in (2, 3, 4, 8, 16):
        loaded = f"vload{n}(id, in)"
        for name, value in (
            ("copy", f"{loaded} + (uchar)1"),
            ("int", f"convert_uchar{n}_sat(convert_int{n}({loaded}) * 3 >> 1)"),
            ("float", f"convert_uchar{n}_sat_rte(convert_float{n}({loaded}) * 1.3f)"),
        ):
            yield f"bytes{n}_{name}", pixels(n, f"vstore{n}({value}, id, out);")
