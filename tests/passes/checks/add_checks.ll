; A test's second operand is the offset of its hook in `checked::State`: 72 for `access`, 80 for
; `misaligned`, 96 for `begin` and 120 for `arrive`.
; RUN: %split-file '%s' '%t'
; DEFINE: %{check} = weft-opt --run=check-argument,inline-verbatim,add-checks,instsimplify

;--- bounds.ll
; RUN: %{check} '%t/bounds.ll' | FileCheck '%s' --check-prefix=BOUNDS
; Four bytes fit an array of 16 at the offsets below 13. An element is always aligned.
; BOUNDS: c"the private variable 'values'\00"
; BOUNDS: [[OUTSIDE:%.*]] = icmp uge i64 [[OFFSET:%.*]], 13
; BOUNDS-NEXT: @weft.check.fail(i1 [[OUTSIDE]], i64 72, {{.*}}, i64 [[OFFSET]], i64 4,
; BOUNDS-NEXT: store i32 1, ptr %element
define spir_kernel void @k(i64 %i) {
  %values = alloca [4 x i32]
  %element = getelementptr inbounds i32, ptr %values, i64 %i
  store i32 1, ptr %element
  ret void
}

;--- safe.ll
; RUN: %{check} '%t/safe.ll' | FileCheck '%s' --check-prefix=SAFE
; A variable that is only accessed in bounds becomes a value, so only the buffer is tested.
; SAFE-LABEL: define spir_kernel void @k(
; SAFE-NOT: {{alloca|@weft.check.(fail|call)}}
; SAFE: @weft.check.fail(i1 %{{.*}}, i64 72,
; SAFE-NOT: @weft.check.fail
; SAFE: @weft.check.call(i1 %{{.*}}, i64 80,
; SAFE-NEXT: store i32 7, ptr addrspace(1) %p
; SAFE-NEXT: ret void
define spir_kernel void @k(ptr addrspace(1) %p) {
  %values = alloca [4 x i32]
  %last = getelementptr inbounds i32, ptr %values, i64 3
  store i32 7, ptr %last
  %value = load i32, ptr %last
  store i32 %value, ptr addrspace(1) %p
  ret void
}

;--- alignment.ll
; RUN: %{check} '%t/alignment.ll' | FileCheck '%s' --check-prefix=ALIGN
; An offset in bytes may be misaligned.
; ALIGN: [[OFFSET:%.*]] = add i64 %{{.*}}, %offset
; ALIGN: [[LOW:%.*]] = and i64 [[OFFSET]], 3
; ALIGN-NEXT: [[OFF:%.*]] = icmp ne i64 [[LOW]], 0
; ALIGN-NEXT: @weft.check.call(i1 [[OFF]], i64 80, {{.*}}, i64 [[OFFSET]], i64 4, i64 4)
; ALIGN-NEXT: store i32 1
define spir_kernel void @k(ptr addrspace(1) %p, i64 %offset) {
  %place = getelementptr i8, ptr addrspace(1) %p, i64 %offset
  store i32 1, ptr addrspace(1) %place, align 4
  ret void
}

;--- races.ll
; RUN: %{check} '%t/races.ll' | FileCheck '%s' --check-prefix=RACES
; Each access to local memory is marked, as a write (3) or a read (0) of a cell of four bytes. The
; barrier and the return report their arrival, and an interval begins at the start and the barrier.
; RACES: @weft.check.call(i1 [[FIRST:%[0-9]+]], i64 96,
; RACES: store i32 1, ptr addrspace(3) %shared
; RACES: @weft.check.touch({{.*}}, i64 4, i64 3, i1 true)
; RACES: @weft.check.call(i1 %{{.*}}, i64 120,
; RACES-NEXT: call void @__weft_barrier()
; RACES: @weft.check.call(i1 [[FIRST]], i64 96,
; RACES: load i32, ptr addrspace(3) %shared
; RACES: @weft.check.touch({{.*}}, i64 4, i64 0, i1 true)
; RACES: @weft.check.call(i1 %{{.*}}, i64 120,
; RACES-NEXT: ret void
declare void @__weft_barrier() convergent
define spir_kernel void @k(ptr addrspace(3) %shared, ptr addrspace(1) %p) {
  store i32 1, ptr addrspace(3) %shared
  call void @__weft_barrier()
  %value = load i32, ptr addrspace(3) %shared
  store i32 %value, ptr addrspace(1) %p
  ret void
}
