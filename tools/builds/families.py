"""Kernels of the kinds that generators write, each at any size."""

from collections.abc import Callable
from random import Random


def kernel(body: str, before: str = "") -> str:
    return f"""{before}kernel void k(global uint *o, global const uint *in, int n) {{
  uint g = get_global_id(0), l = get_local_id(0), x = in[g];
{body}
  o[g] = x;
}}
"""


def lines(count: int, line: Callable[[int], str]) -> str:
    return "".join(f"{line(i)}\n" for i in range(count))


def states(count: int) -> str:
    pick = Random(1).randrange
    state = "L{0}: x = x * 5 + {0}; if ((x & 0x300) == 0 && --n > 0) goto L{1};"
    return kernel(lines(count, lambda i: state.format(i, pick(count))))


def barriers(count: int) -> str:
    stage = "t[{0} & 1][l] = x; barrier(CLK_LOCAL_MEM_FENCE); x += t[{0} & 1][(l + {0}) & 63] * 3;"
    return kernel("local uint t[2][64];\n" + lines(count, stage.format))


def loops(count: int) -> str:
    loop = "for (int i = 0; i < (x & 3) + n; ++i) x = x * 7 + in[i + {0}];"
    return kernel(lines(count, loop.format))


def private_array(count: int) -> str:
    fill = lines(count, "a[{0}] = x = x * 3 + in[{0}];".format)
    use = lines(count, f"a[x % {count}] += a[{{0}}]; x ^= a[(x >> 3) % {count}];".format)
    return kernel(f"uint a[{count}];\n{fill}{use}")


def live_values(count: int) -> str:
    define = lines(count, "uint v{0} = in[g + {0}] * (x += {0});".format)
    use = lines(count, "x = x * 3 ^ v{0};".format)
    return kernel(f"{define}o[g] = x; barrier(CLK_GLOBAL_MEM_FENCE); x = o[g ^ 1];\n{use}")


def cases(count: int) -> str:
    body = lines(count, lambda i: f"case {i}: v{i % 16} += in[{i}] * v{(i + 5) % 16}; break;")
    variables = lines(16, "uint v{0} = x + {0};".format)
    total = lines(16, "x ^= v{0};".format)
    return kernel(
        f"{variables}for (int i = 0; i < n; ++i) switch (in[g + i]) {{\n{body}}}\n{total}"
    )


def calls(count: int) -> str:
    rounds = lines(40, "x = (x ^ in[(x + {0}) & 255]) * 3 + k;".format)
    helper = f"uint mix(uint x, global const uint *in, uint k) {{\n{rounds}return x; }}\n"
    return kernel(lines(count, "if (in[{0}]) x = mix(x, in, {0});".format), helper)


# Each family, and the size from which it is measured.
FAMILIES: dict[str, tuple[Callable[[int], str], int]] = {
    "goto states": (states, 200),
    "barriers": (barriers, 100),
    "loops": (loops, 100),
    "private array": (private_array, 200),
    "live values": (live_values, 500),
    "switch cases": (cases, 500),
    "calls": (calls, 100),
}
