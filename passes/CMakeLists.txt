add_library(weft-passes STATIC
  common/check_program.cpp
  common/contraction.cpp
  common/guard_division.cpp
  common/kernel_metadata.cpp
  common/lower_printf.cpp
  common/primitives.cpp
  cpu/choose_steps.cpp
  cpu/crossing_values.cpp
  cpu/group_loops.cpp
  cpu/launch_facts.cpp
  cpu/lower_for_cpu.cpp
  cpu/private_memory.cpp
  cpu/regions.cpp
  cpu/scratch.cpp
  cpu/scratch_layout.cpp
  ptx/address_spaces.cpp
  ptx/arguments.cpp
  ptx/atomics.cpp
  ptx/block_copies.cpp
  ptx/division.cpp
  ptx/entry.cpp
  ptx/indices.cpp
  ptx/shared_memory.cpp
  ptx/unrolling.cpp
  vectoriser/access.cpp
  vectoriser/cost_model.cpp
  vectoriser/guards.cpp
  vectoriser/lane_addresses.cpp
  vectoriser/lane_by_lane.cpp
  vectoriser/linear_address.cpp
  vectoriser/neighbours.cpp
  vectoriser/normal_form.cpp
  vectoriser/schedule.cpp
  vectoriser/shape.cpp
  vectoriser/shape_analysis.cpp
  vectoriser/transpose.cpp
  vectoriser/vectorise.cpp
  vectoriser/wide_builder.cpp
  vectoriser/widen_atomic.cpp
  vectoriser/widen_division.cpp
  vectoriser/widen_instruction.cpp
  vectoriser/widen_masks.cpp
  vectoriser/widen_memory.cpp
)
target_include_directories(weft-passes PUBLIC .)
target_link_libraries(weft-passes PUBLIC weft-headers weft-llvm-headers)
target_precompile_headers(weft-passes PRIVATE precompiled.h)
