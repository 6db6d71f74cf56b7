// PTX's approximate instructions. The `Ftz` ones take subnormal numbers for zero, and are each one
// machine instruction; the others scale such numbers first.
#pragma once

#include "builtin.h"

#define INSTRUCTION(name) __asm("llvm.nvvm." name) __attribute__((const))

float ex2(float) INSTRUCTION("ex2.approx.f32");
float ex2Ftz(float) INSTRUCTION("ex2.approx.ftz.f32");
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
