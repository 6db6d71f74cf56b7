#pragma once

#include <CL/cl.h>
#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace weft {

/// What `-g` asks for: the lines and names of the usual code, or with `-O0` or `-cl-opt-disable`,
/// unoptimised code with its variables.
enum class DebugLevel { None, Lines, Variables };

/// The options of clBuildProgram, clCompileProgram or clLinkProgram.
struct BuildOptions {
  std::vector<std::string> clangArguments;
  bool optimise = true;
  DebugLevel debug = DebugLevel::None;
  bool isOpenClC3 = false; ///< Or C++ for OpenCL, which has its features.
  bool isCpp = false;
  bool uniformGroups = false; ///< Asked for, whatever the version.
  bool warningsAreErrors = false;
  bool relaxedMath = false;
  bool correctRounding = false;   ///< Of single-precision division and square roots.
  bool loudPoison = false;        ///< For tests; see `makePoisonLoud`.
  bool allowsContraction = false; ///< Of products and sums in different statements.
  bool reportsResources = false;
  unsigned maxRegisters = 0; ///< Of a thread on a card. Zero for no limit.
  bool isObject = false;     ///< The result is for clLinkProgram.
  bool createLibrary = false;
  std::string savedProgram; ///< See `CompilerSettings`.
  std::string warnings;     ///< For the build log.
};

/// Both split `text` as a shell would, and throw an `Error` that names an option they reject.
BuildOptions parseCompilerOptions(llvm::StringRef text, cl_int errorCode);
BuildOptions parseLinkerOptions(llvm::StringRef text);

} // namespace weft
