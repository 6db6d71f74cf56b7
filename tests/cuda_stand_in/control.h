/// What a test can ask of the stand-in `libcuda.so.1`, besides the Driver API.
///
/// A program that links the `weft-cuda-stand-in` target shares it with Weft, whose `dlopen` finds
/// it loaded. Any other gets it by putting the folder in the CMake variable
/// `WEFT_CUDA_STAND_IN_DIR` on `LD_LIBRARY_PATH`. The first `cuInit` reads these variables:
///
/// - `CUDA_STAND_IN_CARDS`: the cards, as in `sm_90,sm_75`; `none` for none. The default is
///   `sm_90`.
/// - `CUDA_STAND_IN_LIMITS`: other limits for every card, as in `grid_x=3,memory=1048576`. The
///   names are `memory`, `pinned_memory`, `grid_x`, `grid_y`, `grid_z`, `pitch`, `shared_opt_in`,
///   `kernel_threads` (as if each kernel used many registers), `multiprocessors`,
///   `concurrent_managed_access` and `memory_pools`.
/// - `CUDA_STAND_IN_DRIVER`: the driver's version, which bounds that of PTX. The default is 13000.
/// - `CUDA_STAND_IN_STRICT`: if 1, the first violation ends the process.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace weft::standin {

/// Makes the `nth` call from now (1 is the next) of a function such as "cuMemAlloc" do nothing and
/// return the CUresult `error`.
void failCall(const std::string &function, unsigned nth, int error);

/// Makes the `nth` kernel launched from now fail when it runs. `error` sticks to its context until
/// the context is reset or released for the last time.
void failKernel(unsigned nth, int error);

/// Forgets the failures that have not happened yet.
void cancelFailures();

/// While paused, no stream starts any work, and calls that wait for a stream go on waiting.
void pauseStreams(bool paused);

/// How often a function such as "cuLaunchKernel" has been called.
std::uint64_t calls(const std::string &function);

/// How often the host has had to wait for a stream that had work. Every call that may wait does:
/// the `Synchronize` calls, a copy with memory that is not pinned, and, for all streams of the
/// card, the freeing of any memory but a pool's, and the unloading of a module.
std::uint64_t stalls();

/// The text of the module that was loaded last.
std::string lastPtx();

/// What exists now, over all cards.
struct Resources {
  std::uint64_t contexts = 0;
  std::uint64_t allocations = 0;
  std::uint64_t allocatedBytes = 0;
  std::uint64_t pinnedAllocations = 0;
  std::uint64_t pinnedBytes = 0; ///< Allocated or registered.
  std::uint64_t modules = 0;
  std::uint64_t streams = 0;
  std::uint64_t events = 0;

  bool operator==(const Resources &) const = default;
};
Resources resources();

/// A sentence for each rule broken since the last call: misuse of the API, PTX that was refused
/// and faults in kernels. Each also goes to stderr. Injected failures and running out of memory
/// are not violations.
std::vector<std::string> takeViolations();

} // namespace weft::standin
#pragma GCC visibility pop
