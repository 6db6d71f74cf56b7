// debug-subject FILE [LAUNCHES]: runs the kernel `run(global int *x)` of an OpenCL C file over 64
// work-items in groups of 16, with x[i] = i at first, and prints the sum of x.

#include "support/session.h"

#include <fstream>
#include <iostream>
#include <numeric>
#include <sstream>

int main(int argc, char **argv) try {
  using namespace weft::test;
  std::ostringstream source;
  source << std::ifstream(argc > 1 ? argv[1] : "").rdbuf();
  const Session session(devices().front());
  const Program program = session.buildProgram(source.str());
  std::cout << session.buildLog(program);
  const Kernel kernel = Session::makeKernel(program, "run");

  std::vector<int> values(64);
  std::iota(values.begin(), values.end(), 0);
  const Buffer buffer = session.allocate(sizeof(int) * values.size());
  const Queue other = session.makeQueue();
  check(clEnqueueWriteBuffer(other, buffer, CL_TRUE, 0, sizeof(int) * values.size(), values.data(),
                             0, nullptr, nullptr));
  for (int launches = argc > 2 ? std::stoi(argv[2]) : 1; launches > 0; --launches)
    session.run(kernel, {{values.size()}, {16}}, buffer);
  values = session.read<int>(buffer);
  std::cout << "sum " << std::accumulate(values.begin(), values.end(), 0L) << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
