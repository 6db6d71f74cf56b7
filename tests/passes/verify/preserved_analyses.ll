; A pass that splits a block may preserve neither all analyses nor those of the control flow.

; RUN: %not weft-opt --run=misreport-all '%s' 2>&1 | FileCheck '%s' --check-prefix=ALL
; ALL: at pass 'misreport-all': it changed 'k', but preserves all analyses

; RUN: %not weft-opt --run=misreport-cfg '%s' 2>&1 | FileCheck '%s' --check-prefix=CFG
; CFG: at pass 'misreport-cfg': in 'k', expected the control flow that the cached dominator tree

define spir_kernel void @k() {
  ret void
}
