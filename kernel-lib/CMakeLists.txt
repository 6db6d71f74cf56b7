# Compiles the library to three bitcode files, with_fma.bc, without_fma.bc and on_card.bc, which
# lib/compiler/builtins embeds. A source is compiled once for each type that it serves.

file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h)
list(APPEND headers geometric.cl) # ptx/geometric.cl includes it

# Compiles `source` with the macro definitions that follow it, and adds the result to `list`.
function(weft_compile_builtins list source)
  string(MAKE_C_IDENTIFIER "${source};${ARGN}" name)
  list(TRANSFORM ARGN PREPEND -D OUTPUT_VARIABLE definitions)
  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${WEFT_LLVM_BIN_DIR}/clang -cc1 -triple spir64-unknown-unknown -cl-std=CL3.0
            -cl-ext=-all,+cl_khr_fp16,+cl_khr_fp64,+__opencl_c_fp64,+__opencl_c_int64
            -fdeclare-opencl-builtins -finclude-default-header
            -internal-isystem ${WEFT_LLVM_LIB_DIR}/clang/22/include -I ${CMAKE_CURRENT_SOURCE_DIR}
            -cl-fp32-correctly-rounded-divide-sqrt -fno-convergent-functions -relaxed-aliasing
            -O2 -disable-llvm-passes -discard-value-names -Wall -Werror -Wno-c23-extensions
            -Wno-bit-int-extension
            ${definitions} -emit-llvm-bc ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}.bc
    DEPENDS ${source} ${headers}
    COMMENT "Compiling ${source} ${ARGN}" VERBATIM)
  set(${list} ${${list}} ${name}.bc PARENT_SCOPE)
endfunction()

foreach(source printf sub_groups synchronisation wide work_item)
  weft_compile_builtins(shared ${source}.cl)
endforeach()
foreach(bits 8 16 32 64)
  weft_compile_builtins(shared integer.cl BITS=${bits} IS_SIGNED=0)
  weft_compile_builtins(shared integer.cl BITS=${bits} IS_SIGNED=1)
endforeach()
foreach(bits 32 64)
  weft_compile_builtins(shared common.cl BITS=${bits})
  foreach(width 1 2 3 4)
    weft_compile_builtins(shared geometric.cl BITS=${bits} WIDTH=${width})
  endforeach()
endforeach()
weft_compile_builtins(shared maths/approximate.cl)
weft_compile_builtins(shared maths/half.cl)

weft_compile_builtins(only_on_card ptx/maths.cl BITS=32)
weft_compile_builtins(only_on_card ptx/exponential.cl BITS=32 HAS_FMA=1 ON_CARD=1)
foreach(bits 32 64)
  weft_compile_builtins(only_on_card ptx/roots.cl BITS=${bits} HAS_FMA=1 ON_CARD=1)
endforeach()
foreach(width 1 2 3 4)
  weft_compile_builtins(only_on_card ptx/geometric.cl BITS=32 WIDTH=${width})
endforeach()

# Inline, unroll the polynomials, and turn every branch that can be one into a select, unless it is
# marked RARELY. No more than that: -O2 would thread jumps and sink code, bringing branches back.
set(tidy "early-cse,instcombine<no-verify-fixpoint>,simplifycfg")
set(pipeline "function(lower-expect,sroa),always-inline,function(sroa,simplifycfg,${tidy}")
string(APPEND pipeline ",loop(loop-rotate,loop-unroll-full),${tidy},${tidy},adce),globaldce")

function(weft_add_library_variant name has_fma on_card)
  set(parts ${shared} ${ARGN})
  foreach(source error_function exact exponential gamma hyperbolic inverse_trigonometric logarithm
                 multiply_add power remainder trigonometric)
    weft_compile_builtins(parts maths/${source}.cl BITS=32 HAS_FMA=${has_fma} ON_CARD=${on_card})
    weft_compile_builtins(parts maths/${source}.cl BITS=64 HAS_FMA=${has_fma} ON_CARD=${on_card})
  endforeach()

  add_custom_command(OUTPUT ${name}.bc
    COMMAND ${WEFT_LLVM_BIN_DIR}/llvm-link ${parts} -o ${name}_linked.bc
    COMMAND ${WEFT_LLVM_BIN_DIR}/opt -passes=${pipeline} -phi-node-folding-threshold=1000
            -two-entry-phi-node-folding-threshold=1000 -max-speculation-depth=1000
            ${name}_linked.bc -o ${name}.bc
    DEPENDS ${parts}
    BYPRODUCTS ${name}_linked.bc VERBATIM)
endfunction()

weft_add_library_variant(with_fma 1 0)
weft_add_library_variant(without_fma 0 0)
weft_add_library_variant(on_card 1 1 ${only_on_card})
add_custom_target(weft-kernel-lib DEPENDS with_fma.bc without_fma.bc on_card.bc)
