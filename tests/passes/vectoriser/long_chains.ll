; RUN: awk '/^  ; CHAIN/ { for (i = 0; i < 100; ++i) print "br label %%b" i "\nb" i ":" } 1' '%s' > '%t'
; RUN: weft-opt --run=force-plan,widen '%t' | FileCheck '%s'

declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

; The short arm runs first, so that its mask is not kept through the long one.
; CHECK-LABEL: define i1 @chooses
; CHECK: {{^}}short:
; CHECK: {{^}}long:
define spir_kernel void @chooses(ptr addrspace(1) %p, i64 %n) {
  %id = call i64 @_Z13get_global_idj(i32 0)
  %found = icmp eq i64 %id, %n
  br i1 %found, label %short, label %long
short:
  store i32 1, ptr addrspace(1) %p
  br label %end
long:
  ; CHAIN
  br label %end
end:
  ret void
}
