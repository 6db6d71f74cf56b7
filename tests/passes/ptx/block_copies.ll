; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-block-copies '%s' | FileCheck '%s'

; CHECK-LABEL: @a_copy_is_as_wide_as_both_sides_and_its_length_allow
; CHECK: [[PIECE:%.*]] = load i64, ptr {{.*}}, align 8
; CHECK: store i64 [[PIECE]]
; CHECK: icmp eq i32 {{.*}}, 25
define spir_kernel void @a_copy_is_as_wide_as_both_sides_and_its_length_allow(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 32 %to, ptr align 16 %from, i64 200, i1 false)
  ret void
}

; CHECK-LABEL: @a_fill_repeats_its_byte_and_a_short_one_stays
; CHECK: store i32 50529027
; CHECK: icmp eq i32 {{.*}}, 64
; CHECK: call void @llvm.memset{{.*}} i64 127
define spir_kernel void @a_fill_repeats_its_byte_and_a_short_one_stays(ptr %to) {
  call void @llvm.memset.p0.i64(ptr align 4 %to, i8 3, i64 256, i1 false)
  call void @llvm.memset.p0.i64(ptr align 4 %to, i8 3, i64 127, i1 false)
  ret void
}
