; RUN: %llc -mtriple=nvptx64 -mcpu=sm_75 < '%s' | FileCheck '%s'

; The second vector starts at byte 3. It should start at byte 4: {1, 2, 3, 0, 4, 5, 6}.
; CHECK: .b8 table[8] = {1, 2, 3, 4, 5, 6
@table = addrspace(1) global [2 x <3 x i8>] [<3 x i8> <i8 1, i8 2, i8 3>, <3 x i8> <i8 4, i8 5, i8 6>]
