// Program binaries with a right checksum, and IR that Clang would not have made.

#include "language_test.h"
#include "support/filter.h"

namespace weft::test {
namespace {

/// The parts of a module around a kernel that stores 7.
struct Ir {
  std::string triple = "spir64-unknown-unknown", outside, parameters, attributes, body;
};

class ForeignIr : public LanguageTest {
protected:
  Program load(const Ir &ir) const {
    const std::string text =
        fmt::format(R"(
        target triple = "{}"
        {}
        define spir_kernel void @run(ptr addrspace(1) %out {}) {} {{
          {}
          store i32 7, ptr addrspace(1) %out
          ret void
        }})",
                    ir.triple, ir.outside, ir.parameters, ir.attributes, ir.body);
    return fromBinary(filter(word(WEFT_WRITE_BINARY),
                             filter(word(WEFT_LLVM_AS) + " --disable-verify -o - -", text)));
  }
};
WEFT_ON_EVERY_DEVICE(ForeignIr);

TEST_P(ForeignIr, RunsIfItOnlyHasHintsThatWouldStopInlining) {
  EXPECT_EQ(resultOf(built(load({.outside = R"(
      @shared = internal addrspace(3) global i32 undef
      define spir_func void @helper() noinline optnone naked "target-features"="+odd" gc "shadow-stack" {
        store volatile i32 1, ptr addrspace(3) @shared
        ret void
      })",
                                 .body = "call spir_func void @helper() noinline"}))),
            7);
}

TEST_P(ForeignIr, ThatWeftCannotTakeFailsToBuildAndToLink) {
  const std::pair<Ir, std::string> cases[] = {
      {{.body = "%a = add i32 %b, 1\n%b = add i32 %a, 1"}, "does not dominate all uses"},
      {{.triple = "x86_64-unknown-linux-gnu"}, "not for spir64"},
      {{.outside = R"(target datalayout = "p3:32:32")"}, "not for spir64"},
      {{.outside = R"(!llvm.module.flags = !{!0}  !0 = !{i32 1, !"weft.edge-groups", !"yes"})"},
       "malformed flag 'weft.edge-groups'"},
      {{.attributes = "!kernel_arg_name !{}"}, "malformed kernel_arg_name"},
      {{.attributes = "!reqd_work_group_size !{i32 1}"}, "malformed reqd_work_group_size"},
      {{.attributes = "!vec_type_hint !{i1 undef, i32 0}"}, "vec_type_hint"},
      {{.parameters = ", ptr %private"}, "parameter 1 of a type that clSetKernelArg cannot set"},
      {{.parameters = R"(, target("spirv.Image") %image)"},
       "uses the type target(\"spirv.Image\")"},
      {{.body = R"(call void asm sideeffect "", "x"(i32 0))"}, "inline "},
      {{.body = "call addrspace(1) void %out()"}, "uses a pointer to a function"},
      {{.body = "%a = load x86_fp80, ptr addrspace(1) %out"}, "uses the type x86_fp80"},
      {{.body = "%a = load <vscale x 4 x i32>, ptr addrspace(1) %out"}, "uses the type <vscale"},
      {{.body = "%a = load i200, ptr addrspace(1) %out\n%b = udiv i200 %a, %a"},
       "more than 128 bits"},
      {{.body = "%a = call i64 @llvm.x86.rdtsc()"}, "(llvm.x86.rdtsc)"},
      {{.outside = "declare i8 @_Z12get_local_idj()", .body = "%a = call i8 @_Z12get_local_idj()"},
       "'get_local_id(unsigned int)' is called but not defined"},
      {{.outside = "@v = addrspace(3) global i32 1", .body = "store i32 1, ptr addrspace(3) @v"},
       "variable 'v' uses an initialiser in local memory"},
      {{.outside = "@v = global i32 1", .body = "store i32 1, ptr @v"}, "address space 0"},
      {{.outside = "@v = addrspace(3) global i32 undef\n"
                   "@p = addrspace(2) constant ptr addrspace(3) @v",
        .body = "%a = load ptr addrspace(3), ptr addrspace(2) @p"},
       "its address in an initialiser"},
  };
  for (const auto &one : cases) {
    EXPECT_CONTAINS(refusalOf(load(one.first)), one.second);
    EXPECT_CONTAINS(logThrownBy([&] { linked({load(one.first)}); }), one.second);
  }
  EXPECT_CONTAINS(refusalOf(fromBinary(filter(word(WEFT_WRITE_BINARY), "not bitcode"))),
                  "cannot read the program's IR");
}

} // namespace
} // namespace weft::test
