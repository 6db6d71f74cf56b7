// What every file of the library uses.
#pragma once

// Where the library wants a multiplication and an addition fused, it says so.
#pragma OPENCL FP_CONTRACT OFF

/// A built-in. Its vector and address-space overloads are made from it when a program is built.
#define BUILTIN __attribute__((overloadable, always_inline))

#define HELPER static inline __attribute__((always_inline))

/// A function that stays a call, which vectorised code makes lane by lane. It takes and returns
/// scalars, and uses no work-item function.
#define OUT_OF_LINE __attribute__((noinline))

/// Marks the condition of a block that stays behind its branch, so that vectorised code skips it
/// when no lane needs it. Other conditional code becomes selects wherever it can.
#define RARELY(condition) __builtin_expect((condition), 0)
