; RUN: weft-opt --run=print-shapes --factor=8 --rows=2 --local-size=64,2 '%s' | FileCheck '%s'

declare i64 @_Z12get_local_idj(i32) memory(none) nounwind willreturn speculatable
declare i64 @_Z13get_global_idj(i32) memory(none) nounwind willreturn speculatable

define spir_kernel void @arithmetic(ptr addrspace(1) %p, i32 %n) {
  ; CHECK: x: stride 1{{$}}
  %x = call i64 @_Z12get_local_idj(i32 0)
  ; CHECK: y: uniform, by row
  %y = call i64 @_Z12get_local_idj(i32 1)
  %i = trunc i64 %x to i32
  ; CHECK: backwards: stride -1{{$}}
  %backwards = sub i32 %n, %i
  ; CHECK: cancels: uniform{{$}}
  %cancels = add i32 %backwards, %i
  ; CHECK: unknown: varying
  %unknown = mul i32 %i, %n

  ; An index that may wrap keeps its stride in the bits that it had.
  %before = add i32 %i, -1
  ; CHECK: widened: stride 1 in 32 bits
  %widened = zext i32 %before to i64
  ; CHECK: address: stride 4 in 34 bits
  %address = getelementptr float, ptr addrspace(1) %p, i64 %widened

  ; A step starts at a multiple of 8, so its lanes never straddle a multiple of 32.
  ; CHECK: warp: uniform{{$}}
  %warp = lshr i32 %i, 5
  ; CHECK: lane: stride 1{{$}}
  %lane = and i32 %i, 31
  ; CHECK: pair: varying
  %pair = lshr i32 %i, 1
  ; The global offset is not known here, so the same does not hold of the global id.
  %global = call i64 @_Z13get_global_idj(i32 0)
  ; CHECK: global.warp: guess 0
  %global.warp = lshr i64 %global, 5

  ; CHECK: clamped: guess 1
  %clamped = call i32 @llvm.smin.i32(i32 %i, i32 %n)
  ; CHECK: wrapped: guess 1
  %wrapped = urem i32 %i, %n
  %real = sitofp i32 %i to float
  %centre = fadd float %real, 0.5
  ; CHECK: pixel: guess 1
  %pixel = fptosi float %centre to i32
  %zoomed = fmul float %centre, 1.5
  ; CHECK: zoomed.pixel: varying
  %zoomed.pixel = fptosi float %zoomed to i32
  ret void
}
