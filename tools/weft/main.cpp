#include "bench/bench.h"
#include "weft/commands.h"
#include "weft/run.h"
#include "weft/support/diagnostics.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <cstdio>

namespace weft::tools {
namespace {

CLI::App *addDevices(CLI::App &app, bool &json) {
  CLI::App *command = app.add_subcommand("devices", "List Weft's devices and settings");
  command->add_flag("--json", json, "Print JSON");
  return command->footer("Example:\n  WEFT_CPU_THREADS=1 weft devices");
}

std::string asPath(const std::string &text) { return settings::parsePath(text).value_or(text); }
std::string asWord(const std::string &text) { return settings::lowerCase(settings::trimmed(text)); }

CLI::Option *addText(CLI::App *command, const char *names, auto &value, const char *kind,
                     const char *help) {
  return command->add_option(names, value, help)->type_name(kind)->allow_extra_args(false);
}

void addSourceOptions(CLI::App *command, CompileOptions &options) {
  addText(command, "file", options.file, "FILE", "OpenCL C source, or - for standard input")
      ->transform(asPath);
  addText(command, "-D", options.macros, "NAME[=VALUE]", "Define a macro");
  addText(command, "-I", options.includeFolders, "FOLDER", "Look for headers here")
      ->transform(asPath);
  addText(command, "--options", options.buildOptions, "TEXT", "Options, as for clBuildProgram");
  addText(command, "--kernel", options.kernels, "NAME", "Only this kernel");
  addText(command, "--local-size", options.localSize, "X[,Y[,Z]]",
          "Specialise on a work-group size")
      ->delimiter(',');
}

CLI::App *addExplain(CLI::App &app, CompileOptions &options) {
  CLI::App *command =
      app.add_subcommand("explain", "Say how kernels are vectorised, and what slows them down");
  addSourceOptions(command, options);
  addText(command, "--arch", options.architecture, "NAME",
          "sse4.2, avx2, avx512 or neon (default: this machine's)")
      ->transform(asWord);
  return command->footer(
      "Examples:\n  weft explain blur.cl -D RADIUS=3 --local-size 16,16\n"
      "  weft run --explain -- ./blur    # for the kernels that a program launches");
}

CLI::App *addCache(CLI::App &app, bool &clears) {
  CLI::App *command = app.add_subcommand("cache", "Show or clear the cache of compiled kernels");
  command->add_flag("--clear", clears, "Remove every entry; programs may be running");
  return command->footer("Example:\n  weft cache --clear");
}

CLI::App *addCompile(CLI::App &app, CompileOptions &options) {
  CLI::App *command =
      app.add_subcommand("compile", "Check an OpenCL C or SPIR-V file, or show its code");
  addSourceOptions(command, options);
  addText(command, "--device", options.device, "KIND",
          "What to compile for: cpu (the default) or cuda")
      ->transform(asWord);
  addText(command, "--arch", options.architecture, "NAME",
          "For cpu: sse4.2, avx2, avx512 or neon (default: this machine's). "
          "For cuda: sm_75 (the default) or later")
      ->transform(asWord);
  command->add_flag("--generic", options.generic,
                    "Allow for offsets, huge ranges and buffers that overlap");
  CLI::Option *emit =
      addText(command, "--emit", options.stage, "STAGE", "Print a stage's IR, or asm");
  addText(command, "-o,--output", options.output, "FILE", "Write what is emitted to a file")
      ->transform(asPath)
      ->needs(emit);
  command->add_flag("--list-stages", options.listStages, "List the stages for --emit");
  command->add_flag("--list-passes", options.listPasses, "List the passes of each stage, in order");
  command->add_option("--print-after", options.printAfter, "Print the IR after this pass")
      ->type_name("PASS")
      ->delimiter(',')
      ->allow_extra_args(false);
  command->add_flag("--time-passes", options.timesPasses,
                    "Print the time that each pass takes, on standard error");
  return command->footer("Examples:\n  weft compile blur.cl -D RADIUS=3\n"
                         "  weft compile blur.cl --kernel rows --local-size 16,16 --emit asm");
}

CLI::App *addRun(CLI::App &app, RunOptions &options) {
  CLI::App *command =
      app.add_subcommand("run", "Run a program with Weft as its only OpenCL platform");
  for (const RunFlag &flag : runFlags()) {
    const auto set = [&](const std::string &value) { options.flags.emplace_back(&flag, value); };
    if (flag.argument)
      command->add_option_function<std::string>(flag.name, set, flag.help)
          ->type_name(flag.argument);
    else
      command->add_flag_callback(flag.name, [set, &flag] { set(flag.value); }, flag.help);
  }
  // The program's words are passed on as they are, so CLI11 must not read them.
  return command->prefix_command()->footer(
      "The program and its arguments follow the options. The exit status is the program's,\n"
      "or 127 if it is not found and 126 if it cannot be run.\n\n"
      "Examples:\n  weft run -- clinfo --list\n  weft run --devices cpu --threads 4 -- python3 "
      "solver.py\n  weft run --check -- ./solver\n  weft run --debug -- gdb --args ./solver "
      "input.dat");
}

void addBench(CLI::App &app, BenchOptions &options) {
  CLI::App *command = app.add_subcommand("bench", "Time OpenCL runtimes and check their results");
  command
      ->add_option(
          "runtimes", options.runtimes,
          "weft (the default), weft:DEVICE, part of an installed platform's name, or NAME=VENDORS "
          "with an .icd file, a folder of them or a library. The first is compared "
          "with the others")
      ->type_name("RUNTIME");
  command->add_flag("--all", options.all, "Add every installed platform");
  CLI::Option *launch =
      command->add_flag("--launch", options.launch, "Time start-up and launches, not kernels");
  CLI::Option *host =
      command->add_flag("--host", options.host, "Time waits, transfers, maps and allocations")
          ->excludes(launch);
  command->add_option("--cases", options.cases, "A case, or a folder of them (default: Weft's own)")
      ->type_name("PATH")
      ->transform(asPath)
      ->excludes(launch, host);
  command->add_option("--only", options.only, "Run the cases whose names match")
      ->type_name("REGEX")
      ->excludes(launch, host);
  command
      ->add_option("--size", options.size, "small, normal (the default) or large, for a large GPU")
      ->type_name("SIZE")
      ->transform(asWord)
      ->excludes(launch);
  command->add_option("--rounds", options.rounds, "Measurements of each case (default: 3)")
      ->check(CLI::Range(1, 1000));
  command->add_flag("--quick", options.quick, "One round of short measurements");
  command->add_option("--timeout", options.timeout, "Seconds for one measurement (default: 120)")
      ->check(CLI::Range(1, 86400));
  command->add_flag("--json", options.json, "Print JSON");
  command->add_option("--chart", options.chart, "Also draw each case's lead, as SVG")
      ->transform(asPath)
      ->type_name("FILE")
      ->excludes(launch, host);
  command->footer("Examples:\n  weft bench --quick\n"
                  "  weft bench weft pocl intel=/opt/intel/etc/OpenCL/vendors --only gemm");
}

int run(int argc, char **argv) {
  CLI::App app("Weft, a portable OpenCL implementation", "weft");
  app.set_version_flag("--version", "Weft " WEFT_VERSION);
  app.require_subcommand(0, 1);
  bool json = false, clears = false;
  CompileOptions compileOptions;
  BenchOptions benchOptions;
  const CLI::App *devicesCommand = addDevices(app, json);
  const CLI::App *compileCommand = addCompile(app, compileOptions);
  const CLI::App *explainCommand = addExplain(app, compileOptions);
  RunOptions runOptions;
  const CLI::App *runCommand = addRun(app, runOptions);
  const CLI::App *cacheCommand = addCache(app, clears);
  addBench(app, benchOptions);
  app.footer("Example:\n  weft compile --help\n\n"
             "Exit status: 0 for success, 1 for failure, 2 for an unusable option or file.");
  // CLI11 would go on to look for options and commands after a subcommand's `--`.
  char **const end = argv + argc;
  char **const dashes = argc > 1 && argv[1] == runCommand->get_name()
                            ? std::find(argv, end, std::string_view("--"))
                            : end;
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? Success : Misused;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return Misused;
  }
  if (*runCommand) {
    runOptions.words = runCommand->remaining();
    runOptions.words.insert(runOptions.words.end(),
                            dashes + (dashes != end && runOptions.words.empty()), end);
    return runProgram(runOptions);
  }
  const ExitStatus status = *devicesCommand   ? listDevices(json)
                            : *compileCommand ? compile(compileOptions)
                            : *explainCommand ? explain(compileOptions)
                            : *cacheCommand   ? manageCache(clears)
                                              : bench(benchOptions);
  if (std::fflush(stdout) != 0 || std::ferror(stdout)) throw Failure("cannot write the output");
  return status;
}

int stop(const std::exception &error, ExitStatus status) {
  std::fprintf(stderr, wantsColour(stderr) ? "\033[1;31mweft:\033[0m %s\n" : "weft: %s\n",
               error.what());
  return status;
}

} // namespace
} // namespace weft::tools

int main(int argc, char **argv) {
  using namespace weft::tools;
  try {
    return run(argc, argv);
  } catch (const BadInput &error) {
    return stop(error, Misused);
  } catch (const Stop<Interrupted> &error) {
    return stop(error, Interrupted);
  } catch (const std::exception &error) {
    return stop(error, Failed);
  }
}
