// An AArch64 program that is linked with one kernel's code, and runs the job that it finds in the
// file on its standard input. It uses no C library, so no cross toolchain is needed.

#include "job.h"

#include <stddef.h>

// include/weft/abi/cpu.h
void weft_run_groups(uint64_t arguments, uint64_t range, char *localArguments, char *scratch,
                     uint64_t firstGroup, uint64_t endGroup);
uint64_t weft_scratch_bytes(uint64_t groupItems);
extern const uint32_t weft_step_shape[8];

// All that Weft's loader offers on AArch64. Code that calls anything else fails to link.
void *memmove(void *to, const void *from, size_t bytes) {
  char *target = to;
  const char *source = from;
  for (size_t i = 0; i < bytes; ++i) {
    const size_t at = target < source ? i : bytes - 1 - i;
    target[at] = source[at];
  }
  return to;
}
void *memcpy(void *to, const void *from, size_t bytes) { return memmove(to, from, bytes); }
void *memset(void *to, int value, size_t bytes) {
  while (bytes) ((char *)to)[--bytes] = value;
  return to;
}

enum { Exit = 93, Map = 222, ReadWrite = 3, SharedFixed = 0x11, PrivateAnonymous = 0x22 };

static char *systemCall(long number, long address, long bytes, long flags) {
  register long x8 __asm__("x8") = number, x0 __asm__("x0") = address, x1 __asm__("x1") = bytes;
  register long x2 __asm__("x2") = ReadWrite, x3 __asm__("x3") = flags;
  register long x4 __asm__("x4") = 0, x5 __asm__("x5") = 0;
  __asm__ volatile("svc 0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return (char *)x0;
}

void _start(void) {
  struct GuestJob *job = (struct GuestJob *)systemCall(Map, SHARED_ADDRESS, sizeof *job, SharedFixed);
  systemCall(Map, SHARED_ADDRESS, job->sharedBytes, SharedFixed);
  memcpy(job->stepShape, weft_step_shape, sizeof job->stepShape);

  const uint64_t bytes = job->localArgumentBytes + weft_scratch_bytes(job->groupItems);
  char *memory = systemCall(Map, 0, bytes + 1, PrivateAnonymous);
  const uint64_t *run = (const uint64_t *)job->runs;
  for (uint64_t i = 0; i < job->runCount; ++i, run += 2)
    weft_run_groups(job->arguments, job->range, memory, memory + job->localArgumentBytes, run[0],
                    run[1]);
  systemCall(Exit, 0, 0, 0);
}
