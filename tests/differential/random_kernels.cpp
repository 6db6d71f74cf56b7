// Compares random kernels, built in several ways, with an interpreter.

#include "campaign.h"
#include "reducer.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <unistd.h>

namespace differential {
namespace {

/// One seed in so many also goes through SPIR-V, which takes a run of Clang.
constexpr uint64_t spirvPeriod = 8;
/// One in so many also takes the scalar path, which has few passes and costs a quarter of the time.
constexpr uint64_t scalarPeriod = 3;

cl_image_format formatOf(const Type &pixel) {
  constexpr std::array<cl_channel_type, 6> integers{CL_SIGNED_INT8,  CL_UNSIGNED_INT8,
                                                    CL_SIGNED_INT16, CL_UNSIGNED_INT16,
                                                    CL_SIGNED_INT32, CL_UNSIGNED_INT32};
  return {cl_channel_order(pixel.width == 1   ? CL_R
                           : pixel.width == 2 ? CL_RG
                                              : CL_RGBA),
          isFloat(pixel.scalar) ? CL_FLOAT : integers[int(pixel.scalar)]};
}

void checkLaunch(const Device &device, cl_kernel kernel, const Test &test, size_t index,
                 bool mixesCode) {
  const Program &program = test.program;
  const Launch &launch = program.launches[index];
  std::map<int, GuardedMemory> buffers;
  cl_uint position = 0;
  for (const int id : program.kernel().parameters) {
    const Variable &variable = program.variables[id];
    const Type &type = variable.type;
    const auto set = [&](size_t size, const void *value) {
      require(clSetKernelArg(kernel, position++, size, value), "clSetKernelArg");
    };
    if (!type.isPointer) {
      set(launch.arguments.at(id).size(), launch.arguments.at(id).data());
      continue;
    }
    if (type.space == Space::Local) {
      set(program.sizeOf(type.element()) * variable.extent, nullptr);
      continue;
    }
    const int owner = variable.aliasOf < 0 ? id : variable.aliasOf;
    const Bytes &contents = launch.arguments.at(owner);
    const bool isAligned = launch.placement != Placement::Misaligned;
    // An atomic operation needs its own alignment, which is at most 8 bytes.
    const size_t skew = isAligned ? 0 : type.readOnly ? 1 : 8;
    GuardedMemory &memory =
        buffers
            .try_emplace(owner, contents, contents[0] % 3 ? std::nullopt : std::optional(skew),
                         isAligned ? 128 : 1)
            .first->second;
    if (launch.placement == Placement::SystemMemory && !variable.imageWidth &&
        device.sharesSystemMemory()) {
      require(clSetKernelArgSVMPointer(kernel, position++, memory.bytes.data()),
              "clSetKernelArgSVMPointer");
      continue;
    }
    const cl_mem object = variable.imageWidth
                              ? memory.wrap(device, formatOf(type), variable.imageWidth,
                                            variable.extent / variable.imageWidth)
                              : memory.wrap(device);
    set(sizeof(cl_mem), &object);
  }

  device.run(kernel, program.dimensions, launch.offset.data(), launch.global.data(),
             launch.hasLocalSize ? launch.local.data() : nullptr, mixesCode);
  for (const auto &[id, expected] : test.expected[index]) {
    const Variable &variable = program.variables[id];
    compare(buffers.at(id).read(device, variable.name), expected, variable.name,
            program.sizeOf(variable.type.element()));
  }
}

/// Builds and runs a test, and describes the first departure from the interpreter.
std::optional<std::string> check(const Device &device, const Test &test, const Build &build) {
  size_t launches = 0;
  try {
    const Owned<cl_kernel> kernel =
        device.build(print(test.program), test.program.isVersion3 ? "-cl-std=CL3.0" : "", build);
    while (launches < test.program.launches.size())
      checkLaunch(device, kernel.get(), test, launches++, build.mixesCode);
  } catch (const NoSpirv &reason) {
    fmt::print(stderr, "the {} build is skipped: {}\n", build.name, reason.what());
  } catch (const std::runtime_error &error) {
    return launches ? fmt::format("is wrong: in launch {}, {}", launches, error.what())
                    : error.what();
  }
  return std::nullopt;
}

/// Clang's optimiser would change what some kernels mean before Weft sees them. It moves a
/// sub-group function out of a keyed loop, and `restrict` accesses past locks and barriers.
Build spirvBuildFor(uint64_t seed, const Program &program) {
  return seed % (2 * spirvPeriod) && !program.hasKeyedLoop
             ? Build{"SPIR-V -O2", "", "-O2 -Drestrict="}
             : Build{"SPIR-V -O0", "", "-O0"};
}

std::vector<Build> buildsFor(uint64_t seed, const Program &program, Dialect dialect,
                             const Device &device) {
  // Junk in place of poison changes what LLVM does, so half of the seeds go without.
  std::vector builds{dialect == Dialect::Cpu && seed % 2 ? loudBuild : defaultBuild};
  if (dialect == Dialect::Cpu && seed % 5 == 2) builds = {mixedBuild};
  if (seed % scalarPeriod == 0) builds.insert(builds.begin(), scalarBuild);
  // The producer of SPIR-V is in the build tree, and not in the archive.
  if (access(WEFT_TO_SPIRV, X_OK) == 0 && dialect != Dialect::Portable && seed % spirvPeriod == 0 &&
      device.takesSpirv())
    builds.push_back(spirvBuildFor(seed, program));
  return builds;
}

Dialect findDialect(const Campaign &campaign) {
  if (!campaign.testsWeft()) return Dialect::Portable;
  const std::string objection = campaign.isolate([](const Device &device, Witness &witness) {
    witness.check({}, [&] { return device.isCpu() ? std::nullopt : std::optional("not a CPU"); });
  });
  return objection.empty() ? Dialect::Cpu : Dialect::Gpu;
}

void shrink(const Campaign &campaign, uint64_t seed, const Test &test, const Build &build,
            const std::string &failure, unsigned seconds) {
  const auto kind = [](const std::string &text) { return text.substr(0, text.find(':')); };
  std::string latest = failure;
  const auto failsAlike = [&](const Test &candidate) {
    const std::string found = campaign.isolate([&](const Device &device, Witness &witness) {
      close(STDERR_FILENO);
      witness.timeout = std::min(witness.timeout, 5U);
      witness.check(build, [&] { return check(device, candidate, build); });
    });
    if (kind(found) != kind(failure)) return false;
    latest = found;
    return true;
  };
  if (!failsAlike(test)) return fmt::print("  it does not fail again in a process of its own\n");
  const Test reduced = reduce(test, failsAlike, std::chrono::seconds(seconds));
  campaign.save(fmt::format("seed_{}_reduced.cl", seed), build, latest, print(reduced.program));
}

} // namespace
} // namespace differential

int main(int argc, char **argv) try {
  using namespace differential;
  CLI::App app("Compares random kernels, built in several ways, with an interpreter.");
  app.footer("Example: weft-differential --count 10000 --jobs 2");
  Campaign campaign(app);
  bool prints = false;
  unsigned reduceSeconds = 60;
  app.add_flag("--print", prints, "Print the first seed's kernel and launches, and stop");
  app.add_option("--reduce-seconds", reduceSeconds, "Time to spend shrinking each failure");
  std::optional<Dialect> chosen;
  const std::map<std::string, Dialect> dialects{
      {"portable", Dialect::Portable}, {"gpu", Dialect::Gpu}, {"cpu", Dialect::Cpu}};
  app.add_option("--dialect", chosen, "What the kernels may use, if not all that the device has")
      ->transform(CLI::CheckedTransformer(dialects))
      ->option_text("portable|gpu|cpu");
  CLI11_PARSE(app, argc, argv);

  const Dialect dialect = chosen ? *chosen : findDialect(campaign);
  if (prints) {
    fmt::print("{}", print(generate(campaign.firstSeed(), dialect).program));
    return 0;
  }
  const auto trial = [&](const Device &device, Witness &witness) {
    const Test test = generate(witness.seed, dialect);
    for (const Build &build : buildsFor(witness.seed, test.program, dialect, device))
      witness.check(build, [&] { return check(device, test, build); });
    return true;
  };
  const auto inquiry = [&](uint64_t seed, const Build &build, const std::string &failure) {
    fmt::print("seed {}: the {} build {}\n", seed, build.name, failure);
    const Test test = generate(seed, dialect);
    campaign.save(fmt::format("seed_{}.cl", seed), build, failure, print(test.program));
    campaign.blamePass(dialect == Dialect::Cpu, [&](const Device &device, Witness &witness) {
      witness.check(build, [&] { return check(device, test, build); });
    });
    if (reduceSeconds) shrink(campaign, seed, test, build, failure, reduceSeconds);
    return true;
  };
  return campaign.run("kernels", trial, inquiry);
} catch (const std::exception &error) {
  std::fprintf(stderr, "weft-differential: %s\n", error.what());
  return 2;
}
