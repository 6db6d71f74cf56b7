// Runs each kernel of the benchmark from its source and as SPIR-V, on the first device, and
// compares the results. It also has ptxas assemble the PTX that the SPIR-V gives.
//
//   weft-spirv-cases [--time] [OPTION OF to-spirv]... [FOLDER]
//
// With --time, the cases run at their normal size, the two forms in turn, and it prints their
// fastest runs.

#include "bench/case.h"
#include "support/filter.h"
#include "support/session.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <span>

using namespace weft;
using namespace weft::test;
namespace fs = std::filesystem;

namespace {

constexpr size_t origin[3]{};

/// A case's arguments, which both forms of its kernel use.
class Bench {
public:
  Bench(const Session &session, const tools::Case &work) : session_(session), work_(work) {
    std::mt19937_64 random(work.source.size());
    for (const tools::CaseArgument &argument : work.arguments) {
      contents_.push_back(argument.generate(random));
      objects_.push_back(makeObject(argument));
    }
    for (size_t index = 0; index < objects_.size(); ++index)
      transfer(index, contents_[index], true);
  }

  /// Milliseconds.
  double run(cl_kernel kernel) {
    for (cl_uint index = 0; index < objects_.size(); ++index) {
      const auto role = work_.arguments[index].role;
      if (role == tools::CaseArgument::InOut) transfer(index, contents_[index], true);
      if (objects_[index])
        setArgument(kernel, index, objects_[index]);
      else
        check(
            clSetKernelArg(kernel, index, contents_[index].size(),
                           role == tools::CaseArgument::Value ? contents_[index].data() : nullptr));
    }
    const auto start = std::chrono::steady_clock::now();
    session_.run(kernel, {work_.global, work_.local});
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
        .count();
  }

  /// Also puts back what was there, so that the next kernel cannot pass by doing nothing.
  std::string takeOutputs() {
    std::string outputs;
    for (size_t index = 0; index < objects_.size(); ++index) {
      if (!work_.arguments[index].isOutput()) continue;
      std::string bytes = contents_[index];
      transfer(index, bytes, false);
      outputs += bytes;
      transfer(index, contents_[index], true);
    }
    return outputs;
  }

private:
  Buffer makeObject(const tools::CaseArgument &argument) const {
    if (argument.role >= tools::CaseArgument::Scratch) return {};
    if (!argument.image) return session_.allocate(argument.bytes());
    const auto &[format, region] = *argument.image;
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, region[0], region[1]};
    return Buffer(create(clCreateImage, session_.context, 0, &format, &shape, nullptr));
  }

  void transfer(size_t index, std::string &bytes, bool writes) const {
    const auto move = [&](auto write, auto read, auto... where) {
      const auto call = [&](auto function) {
        return function(session_.queue, objects_[index], CL_TRUE, where..., bytes.data(), 0,
                        nullptr, nullptr);
      };
      check(writes ? call(write) : call(read));
    };
    if (const auto &image = work_.arguments[index].image)
      move(clEnqueueWriteImage, clEnqueueReadImage, origin, image->region.data(), 0, 0);
    else if (objects_[index])
      move(clEnqueueWriteBuffer, clEnqueueReadBuffer, 0, bytes.size());
  }

  const Session &session_;
  const tools::Case &work_;
  std::vector<std::string> contents_;
  std::vector<Buffer> objects_;
};

void assemble(const std::string &module) {
  const std::string ptx =
      filter(word(WEFT_BUILD_DIR "/bin/weft") + " compile --device cuda --kernel run --emit asm -",
             module);
  if (fs::exists(WEFT_PTXAS))
    filter(word(WEFT_PTXAS) + " -Werror -arch sm_75 -o /dev/null /dev/stdin", ptx);
}

/// Prints a row. Returns the time as SPIR-V over that from source.
double compare(const Session &session, const fs::path &file, const std::string &producer,
               bool isTimed) {
  const tools::Case work(file, isTimed ? "normal" : "small");
  const std::string module = filter(producer + " " + work.options, work.source);
  const Program translated(
      clCreateProgramWithIL(session.context, module.data(), module.size(), nullptr));
  if (!translated) throw std::runtime_error(session.lastMessage());
  if (clBuildProgram(translated, 1, &session.device, work.options.c_str(), nullptr, nullptr))
    throw std::runtime_error(session.buildLog(translated));
  const Kernel source = Session::makeKernel(session.buildProgram(work.source, work.options), "run");
  const Kernel spirv = Session::makeKernel(translated, "run");

  Bench bench(session, work);
  double sourceTime = bench.run(source);
  const std::string expected = bench.takeOutputs();
  double spirvTime = bench.run(spirv);
  const std::string actual = bench.takeOutputs();
  if (const auto difference = work.difference(actual, expected))
    throw std::runtime_error(*difference);
  if (!isTimed) {
    assemble(module);
    fmt::print("{}\n", actual == expected ? "the same bits" : "within its tolerance");
    return 1;
  }

  double spent = 0;
  for (int turns = 0; spent < 600 || turns < 5; ++turns) {
    const double first = bench.run(source), second = bench.run(spirv);
    sourceTime = std::min(sourceTime, first);
    spirvTime = std::min(spirvTime, second);
    spent += first + second;
  }
  fmt::print("{:9.3f} ms from source {:9.3f} ms as SPIR-V {:6.2f}\n", sourceTime, spirvTime,
             spirvTime / sourceTime);
  return spirvTime / sourceTime;
}

} // namespace

int main(int argc, char **argv) try {
  setenv("WEFT_CACHE", "0", 1);
  bool isTimed = false;
  std::string producer = word(WEFT_TO_SPIRV);
  fs::path folder = WEFT_SOURCE_DIR "/tools/bench/cases";
  for (const std::string argument : std::span(argv + 1, argc - 1))
    if (argument == "--time")
      isTimed = true;
    else if (argument.starts_with('-'))
      producer += " " + word(argument);
    else
      folder = argument;
  std::vector<fs::path> files(fs::directory_iterator(folder), {});
  std::ranges::sort(files);

  const Session session(devices().front());
  double logarithms = 0;
  int failures = 0;
  for (const fs::path &file : files) try {
      fmt::print("{:20}", file.stem().string());
      logarithms += std::log(compare(session, file, producer, isTimed));
    } catch (const std::runtime_error &error) {
      fmt::print("FAILED: {}\n", error.what());
      ++failures;
    }
  if (failures) throw std::runtime_error(fmt::format("{} cases have failed", failures));
  if (isTimed)
    fmt::print("geometric mean {:.3f}\n", std::exp(logarithms / files.size()));
  else
    fmt::print("{}\n",
               fs::exists(WEFT_PTXAS) ? "all assemble as PTX" : "skipped: ptxas is not installed");
  return files.empty();
} catch (const std::exception &error) {
  std::puts(error.what());
  return 1;
}
