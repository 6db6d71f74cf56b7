; Format 0 is RGBA with normalised bytes, and sampler 20 is CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST.
; RUN: weft-opt --run=bind-images,lower-images,adce --ordinary-launch --image-facts=0,20 '%s' | FileCheck '%s'

; CHECK-LABEL: @a_pixel_is_one_load(ptr addrspace(1) %image, i64 %0, i64 %1, i32 %sampler, i32 %x,
; CHECK: [[INSIDE:%.*]] = icmp ult i32 %x,
; CHECK: [[PIXEL:%.*]] = load i32, ptr addrspace(1)
; CHECK: select i1 [[INSIDE]], i32 [[PIXEL]], i32 0
; CHECK-NOT: load
; CHECK-COUNT-4: sitofp
; CHECK-NOT: call
; CHECK: ret void
define spir_kernel void @a_pixel_is_one_load(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %image, target("spirv.Sampler") %sampler, i32 %x, ptr addrspace(1) %out) {
  %colour = call <4 x float> @_Z11read_imagef14ocl_image1d_ro11ocl_sampleri(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %image, target("spirv.Sampler") %sampler, i32 %x)
  store <4 x float> %colour, ptr addrspace(1) %out
  ret void
}

; CHECK-LABEL: @a_write_is_guarded
; CHECK: [[INSIDE:%.*]] = icmp ult i32 %x,
; CHECK: br i1 [[INSIDE]]
; CHECK-COUNT-4: llvm.roundeven
; CHECK: store i32
define spir_kernel void @a_write_is_guarded(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 1) %image, i32 %x, <4 x float> %colour) {
  call void @_Z12write_imagef14ocl_image1d_woiDv4_f(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 1) %image, i32 %x, <4 x float> %colour)
  ret void
}

; CHECK-LABEL: @a_choice_in_a_loop_becomes_a_switch(ptr addrspace(1) %a,
; CHECK: loop:
; CHECK-NEXT: [[NUMBER:%.*]] = phi i32 [ {{[0-9]}}, %entry ], [ [[NEXT:%.*]], %{{.*}} ]
; CHECK: switch i32 [[NUMBER]]
; CHECK: [[NEXT]] = select i1 %again, i32 {{[0-9]}}, i32 [[NUMBER]]
; CHECK-NOT: spirv.Image
; CHECK: ret void
define spir_kernel void @a_choice_in_a_loop_becomes_a_switch(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %a, target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %b, ptr addrspace(1) %out) {
entry:
  br label %loop
loop:
  %image = phi target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) [ %a, %entry ], [ %next, %loop ]
  %width = call i32 @_Z15get_image_width14ocl_image1d_ro(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %image)
  store volatile i32 %width, ptr addrspace(1) %out
  %again = icmp eq i32 %width, 1
  %next = select i1 %again, target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %b, target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0) %image
  br i1 %again, label %loop, label %end
end:
  ret void
}

declare <4 x float> @_Z11read_imagef14ocl_image1d_ro11ocl_sampleri(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0), target("spirv.Sampler"), i32)
declare void @_Z12write_imagef14ocl_image1d_woiDv4_f(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 1), i32, <4 x float>)
declare i32 @_Z15get_image_width14ocl_image1d_ro(target("spirv.Image", void, 0, 0, 0, 0, 0, 0, 0))
