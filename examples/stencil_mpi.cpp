// Heat spreads over a plate whose rows are divided among MPI ranks, each with an OpenCL device.
// Before each step, a rank swaps its first and last rows with its neighbours. At the end, rank 0
// does the whole plate alone, and the two results must have the same bits.
//
//   mpirun -n 4 stencil_mpi [ROWS COLUMNS STEPS]

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <mpi.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr const char *source = R"(
#pragma OPENCL FP_CONTRACT OFF // so that CPUs and GPUs round alike
kernel void diffuse(global const float *old, global float *next, int columns) {
  int x = get_global_id(0), i = (get_global_id(1) + 1) * columns + x;
  float left = x > 0 ? old[i - 1] : 0, right = x < columns - 1 ? old[i + 1] : 0;
  next[i] = 0.5f * old[i] + 0.125f * (left + right + old[i - columns] + old[i + columns]);
})";

struct Plate {
  int rows = 512, columns = 512, steps = 100;

  int firstRow(int rank, int ranks) const { return static_cast<int>(1LL * rows * rank / ranks); }
  static float initialHeat(int row, int column) { return (row * 7L + column * 13L) % 100; }
};

int rankIn(MPI_Comm team) {
  int rank = 0;
  MPI_Comm_rank(team, &rank);
  return rank;
}

int sizeOf(MPI_Comm team) {
  int size = 0;
  MPI_Comm_size(team, &size);
  return size;
}

/// This rank's rows after the last step.
std::vector<float> simulate(const Plate &plate, MPI_Comm team) {
  const int rank = rankIn(team), ranks = sizeOf(team), columns = plate.columns;
  const int first = plate.firstRow(rank, ranks), rows = plate.firstRow(rank + 1, ranks) - first;

  // Rows 0 and rows + 1 are the halo. Beyond the edge of the plate, it stays cold.
  std::vector<float> heat(static_cast<size_t>(rows + 2) * columns);
  for (int i = 0; i < rows * columns; ++i)
    heat[columns + i] = Plate::initialHeat(first + i / columns, i % columns);
  cl::Buffer old(heat.begin(), heat.end(), /*readOnly=*/false);
  cl::Buffer next(heat.begin(), heat.end(), /*readOnly=*/false);
  const cl::Program program(std::string(source), /*build=*/true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer, int> diffuse(program, "diffuse");

  const size_t rowBytes = columns * sizeof(float);
  std::vector<float> row(columns);
  const auto exchange = [&](int neighbour, int edge, int halo) {
    if (neighbour < 0 || neighbour == ranks) return;
    cl::enqueueReadBuffer(old, /*blocking=*/CL_TRUE, edge * rowBytes, rowBytes, row.data());
    MPI_Sendrecv_replace(row.data(), columns, MPI_FLOAT, neighbour, 0, neighbour, 0, team,
                         MPI_STATUS_IGNORE);
    cl::enqueueWriteBuffer(old, /*blocking=*/CL_TRUE, halo * rowBytes, rowBytes, row.data());
  };
  for (int step = 0; step < plate.steps; ++step) {
    // Even ranks start downwards and odd ones upwards, so that all pairs talk at once.
    if (rank % 2 == 0) exchange(rank + 1, rows, rows + 1);
    exchange(rank - 1, 1, 0);
    if (rank % 2 == 1) exchange(rank + 1, rows, rows + 1);
    diffuse(cl::EnqueueArgs(cl::NDRange(columns, rows)), old, next, columns);
    std::swap(old, next);
  }
  cl::copy(old, heat.begin(), heat.end());
  return {heat.begin() + columns, heat.end() - columns};
}

/// Everybody's rows, on rank 0.
std::vector<float> gather(const Plate &plate, const std::vector<float> &part) {
  const int ranks = sizeOf(MPI_COMM_WORLD);
  std::vector<int> starts(ranks), counts(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    starts[rank] = plate.firstRow(rank, ranks) * plate.columns;
    counts[rank] = plate.firstRow(rank + 1, ranks) * plate.columns - starts[rank];
  }
  std::vector<float> whole(rankIn(MPI_COMM_WORLD) == 0 ? plate.rows * plate.columns : 0);
  MPI_Gatherv(part.data(), static_cast<int>(part.size()), MPI_FLOAT, whole.data(), counts.data(),
              starts.data(), MPI_FLOAT, 0, MPI_COMM_WORLD);
  return whole;
}

/// Zero if `text` is not a positive `int`.
int positive(const char *text) {
  char *end = nullptr;
  const long number = std::strtol(text, &end, 10);
  return *end || number < 0 || number > INT_MAX ? 0 : static_cast<int>(number);
}

int run(int argc, char **argv) {
  const int rank = rankIn(MPI_COMM_WORLD), ranks = sizeOf(MPI_COMM_WORLD);
  const Plate plate =
      argc == 4 ? Plate{positive(argv[1]), positive(argv[2]), positive(argv[3])} : Plate{};
  if ((argc != 1 && argc != 4) || plate.rows < ranks || !plate.columns || !plate.steps ||
      (plate.rows + 2LL) * plate.columns > INT_MAX) {
    if (rank == 0)
      std::fputs("usage: stencil_mpi [ROWS COLUMNS STEPS], with a row for each rank at least, and "
                 "under 2^31 cells\n",
                 stderr);
    return 2;
  }

  const cl::Device device = cl::Device::getDefault();
  std::printf("rank %d on %s, %s: %u compute units\n", rank,
              cl::Platform::getDefault().getInfo<CL_PLATFORM_NAME>().c_str(),
              device.getInfo<CL_DEVICE_NAME>().c_str(),
              device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  const std::vector<float> together = gather(plate, simulate(plate, MPI_COMM_WORLD));
  if (rank != 0) return 0;

  const std::vector<float> alone = simulate(plate, MPI_COMM_SELF);
  size_t same = 0;
  double heat = 0;
  for (size_t i = 0; i < alone.size(); ++i) {
    same += together[i] == alone[i];
    heat += together[i];
  }
  std::printf("%d ranks leave a heat of %.3f; %zu of %zu cells are as on one rank\n", ranks, heat,
              same, alone.size());
  return same == alone.size() ? 0 : 1;
}

} // namespace

int main(int argc, char **argv) try {
  // OpenCL starts threads of its own, though they never call MPI.
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
  const int status = run(argc, argv);
  MPI_Finalize();
  return status;
} catch (const cl::Error &error) {
  std::fprintf(stderr, "%s failed with OpenCL error %d\n", error.what(), error.err());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
