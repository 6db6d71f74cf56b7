// PTX's approximate instructions. The `Ftz` ones take subnormal numbers for zero, and are each one
// machine instruction; the others scale such numbers first.
#pragma once

#include "builtin.h"

#define INSTRUCTION(name) __asm("llvm.nvvm." name) __attribute__((const))

float ex2(float) INSTRUCTION("ex2.approx.f32");
float ex2Ftz(float) INSTRUCTION("ex2.approx.ftz.f32");
float lg2(float) INSTRUCTION("lg2.approx.f");
float lg2Ftz(float) INSTRUCTION("lg2.approx.ftz.f");
float sinFtz(float) INSTRUCTION("sin.approx.ftz.f");
float cosFtz(float) INSTRUCTION("cos.approx.ftz.f");
float rcpFtz(float) INSTRUCTION("rcp.approx.ftz.f");
float divFtz(float, float) INSTRUCTION("div.approx.ftz.f");
float divFull(float, float) INSTRUCTION("div.full");
float sqrtApprox(float) INSTRUCTION("sqrt.approx.f");
float sqrtFtz(float) INSTRUCTION("sqrt.approx.ftz.f");
float rsqrtApprox(float) INSTRUCTION("rsqrt.approx.f");
float rsqrtFtz(float) INSTRUCTION("rsqrt.approx.ftz.f");

// The first two look only at the upper 32 bits of their argument, and give only those.
double rcpFtzDouble(double) INSTRUCTION("rcp.approx.ftz.d");
double rsqrtFtzDouble(double) INSTRUCTION("rsqrt.approx.ftz.d");
double rsqrtDouble(double) INSTRUCTION("rsqrt.approx.d");

/// The nearest number from 0 to 1, and 0 for a NaN.
float saturate(float) INSTRUCTION("saturate.f");
