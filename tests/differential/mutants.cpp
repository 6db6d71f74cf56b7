// Compares mutants of the benchmark's kernels, optimised, with their scalar path.

#include "bench/case.h"
#include "campaign.h"
#include "mutator.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <deque>

namespace differential {
namespace {

using weft::tools::Case;
using weft::tools::CaseArgument;
using Bytes = std::vector<unsigned char>;

/// A case, ready to be mutated and run.
class Original {
public:
  explicit Original(const std::filesystem::path &file) : case_(file, "small") {
    // Relaxed maths may round differently on the two paths.
    constexpr std::string_view relaxed = "-cl-fast-relaxed-math";
    if (const size_t at = case_.options.find(relaxed); at != std::string::npos)
      case_.options.erase(at, relaxed.size());
    std::mt19937_64 random(1); // NOLINT(bugprone-random-generator-seed): runs must repeat
    for (const CaseArgument &argument : case_.arguments) {
      const std::string contents = argument.generate(random);
      inputs_.emplace_back(contents.begin(), contents.end());
    }
  }

  std::string name() const { return case_.path.filename(); }

  std::string mutate(uint64_t seed) {
    if (!mutator_) mutator_.emplace(case_.source, case_.options, case_.global.size());
    Random random(seed);
    return mutator_->mutate(random);
  }

  /// Describes the first departure of `source` from the original on the scalar path.
  std::optional<std::string> check(const Device &device, const std::string &source,
                                   const Build &build) try {
    if (expected_.empty()) expected_ = run(device, case_.source, scalarBuild);
    const std::vector<Bytes> outputs = run(device, source, build);
    // The order of atomic operations is open.
    if (case_.source.find("atomic_") != std::string::npos) {
      if (const auto difference = case_.difference(join(outputs), join(expected_)))
        throw std::runtime_error(*difference);
      return std::nullopt;
    }
    for (size_t i = 0; i < outputs.size(); ++i)
      compare(outputs[i], expected_[i], fmt::format("argument {}", i),
              case_.arguments[i].type->size);
    return std::nullopt;
  } catch (const std::runtime_error &error) {
    return fmt::format("is wrong: {}", error.what());
  }

private:
  static std::string join(const std::vector<Bytes> &outputs) {
    std::string all;
    for (const Bytes &output : outputs) all.append(output.begin(), output.end());
    return all;
  }

  /// Returns the contents of each argument that is an output.
  std::vector<Bytes> run(const Device &device, const std::string &source,
                         const Build &build) const {
    const Owned<cl_kernel> kernel = device.build(source, case_.options, build);
    std::deque<GuardedMemory> memories;
    for (cl_uint i = 0; const CaseArgument &argument : case_.arguments) {
      GuardedMemory &memory = memories.emplace_back(inputs_[i], std::nullopt);
      cl_mem object = nullptr;
      const void *value = argument.role == CaseArgument::Value ? inputs_[i].data() : nullptr;
      if (argument.role < CaseArgument::Scratch) {
        const auto &image = argument.image;
        object = image ? memory.wrap(device, image->format, image->region[0], image->region[1])
                       : memory.wrap(device);
        value = &object;
      }
      require(clSetKernelArg(kernel.get(), i++, object ? sizeof(cl_mem) : argument.bytes(), value),
              "clSetKernelArg");
    }
    device.run(kernel.get(), case_.global.size(), nullptr, case_.global.data(),
               case_.local.empty() ? nullptr : case_.local.data());
    std::vector<Bytes> outputs(memories.size());
    for (size_t i = 0; i < outputs.size(); ++i)
      if (case_.arguments[i].isOutput()) outputs[i] = memories[i].read(device, "an output");
    return outputs;
  }

  Case case_;
  std::vector<Bytes> inputs_, expected_;
  std::optional<Mutator> mutator_;
};

std::vector<Original> readOriginals(const std::vector<std::string> &folders) {
  std::vector<std::filesystem::path> files;
  for (const std::string &folder : folders)
    for (const std::filesystem::path &file : std::filesystem::directory_iterator(folder))
      if (file.extension() == ".cl") files.push_back(file);
  if (files.empty()) throw std::runtime_error("the folders have no .cl files");
  std::ranges::sort(files);
  return {files.begin(), files.end()};
}

} // namespace
} // namespace differential

int main(int argc, char **argv) try {
  using namespace differential;
  CLI::App app("Compares mutants of the benchmark's kernels, optimised, with their scalar path.");
  app.footer("Example: weft-mutants --count 2000 --jobs 2");
  Campaign campaign(app);
  bool prints = false, verbose = false;
  std::vector<std::string> folders{WEFT_BENCH_DIR "/cases", WEFT_BENCH_DIR "/more_cases"};
  app.add_flag("--print", prints, "Print the first seed's mutant, and stop");
  app.add_flag("--verbose", verbose, "Say why each mutant that is left out is unfit");
  app.add_option("--cases", folders, "Folders of cases, as `weft bench` takes them");
  CLI11_PARSE(app, argc, argv);

  std::vector<Original> originals = readOriginals(folders);
  const auto originalOf = [&](uint64_t seed) -> Original & {
    return originals[seed % originals.size()];
  };
  if (prints) {
    fmt::print("{}", originalOf(campaign.firstSeed()).mutate(campaign.firstSeed()));
    return 0;
  }
  const auto trial = [&](const Device &device, Witness &witness) {
    Original &original = originalOf(witness.seed);
    const std::string mutant = original.mutate(witness.seed);
    std::optional<std::string> unfit;
    witness.check(scalarBuild, [&] {
      unfit = original.check(device, mutant, scalarBuild);
      return std::nullopt;
    });
    if (unfit && verbose) fmt::print(stderr, "seed {} {}\n", witness.seed, *unfit);
    if (unfit) return false;
    const bool isLoud = campaign.testsWeft() && witness.seed / originals.size() % 2;
    const Build &build = isLoud ? loudBuild : defaultBuild;
    witness.check(build, [&] { return original.check(device, mutant, build); });
    return true;
  };
  const auto inquiry = [&](uint64_t seed, const Build &build, const std::string &failure) {
    const bool isUnfit = std::string_view(build.name) == scalarBuild.name;
    if (isUnfit && !verbose) return false;
    fmt::print("seed {}: the {} build of a mutant of {} {}\n", seed, build.name,
               originalOf(seed).name(), failure);
    if (isUnfit) return false;
    campaign.save(fmt::format("mutant_{}.cl", seed), build, failure, originalOf(seed).mutate(seed));
    campaign.blamePass(/*isCpu=*/true, [&](const Device &device, Witness &witness) {
      const std::string mutant = originalOf(seed).mutate(seed);
      for (const Build &one : {scalarBuild, build})
        witness.check(one, [&] { return originalOf(seed).check(device, mutant, one); });
    });
    return true;
  };
  return campaign.run("mutants", trial, inquiry);
} catch (const std::exception &error) {
  std::fprintf(stderr, "weft-mutants: %s\n", error.what());
  return 2;
}
