; RUN: weft-opt --triple=nvptx64 --features= --run=ptx-unrolling '%s' | FileCheck '%s'

; CHECK-LABEL: @a_walk_over_a_small_array_is_unrolled
; CHECK: br i1 %more, label %loop, label %done, !llvm.loop
define spir_kernel void @a_walk_over_a_small_array_is_unrolled() {
entry:
  %array = alloca [64 x i32]
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %element
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @an_array_too_large_for_registers_is_not
; CHECK: br i1 %more, label %loop, label %done{{$}}
define spir_kernel void @an_array_too_large_for_registers_is_not() {
entry:
  %array = alloca [200 x i32]
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %element
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 200
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @nor_is_a_loop_whose_index_is_fixed
; CHECK: br i1 %more, label %loop, label %done{{$}}
define spir_kernel void @nor_is_a_loop_whose_index_is_fixed() {
entry:
  %array = alloca [64 x i32]
  br label %loop
loop:
  %i = phi i64 [0, %entry], [%next, %loop]
  %element = getelementptr i32, ptr %array, i64 3
  store i32 1, ptr %element
  %next = add nuw i64 %i, 1
  %more = icmp ult i64 %next, 64
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK: !{!"llvm.loop.unroll.full"}
