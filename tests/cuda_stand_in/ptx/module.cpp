#include "cuda_stand_in/ptx/module.h"

#include "cuda_stand_in/ptx/body.h"

#include <algorithm>

namespace weft::standin {
namespace {

struct Target {
  std::string_view name;
  unsigned architecture;
  unsigned version; ///< The first version of PTX that has it.
};

constexpr Target targets[] = {{"sm_70", 70, 60},   {"sm_72", 72, 61},   {"sm_75", 75, 63},
                              {"sm_80", 80, 70},   {"sm_86", 86, 71},   {"sm_87", 87, 74},
                              {"sm_88", 88, 90},   {"sm_89", 89, 78},   {"sm_90", 90, 78},
                              {"sm_100", 100, 86}, {"sm_101", 101, 86}, {"sm_103", 103, 88},
                              {"sm_110", 110, 90}, {"sm_120", 120, 87}, {"sm_121", 121, 88}};

constexpr std::uint64_t staticSharedLimit = 48 * 1024;
constexpr std::uint64_t constantLimit = 64 * 1024;

class Parser {
public:
  Parser(std::string_view text, Module &module, GlobalMemory &memory)
      : lexer_(text), module_(module), memory_(memory) {}

  void parse(PtxLimits limits) {
    parseHeader(limits);
    module_.shared.resize(1);
    while (!lexer_.peek().empty()) parseDefinition();
    for (auto &[name, function] : module_.functions)
      if (function.isKernel) link(function);
    std::uint64_t constantBytes = 0;
    for (const auto &[name, region] : module_.variables)
      if (region->constant) constantBytes += region->size;
    if (constantBytes > constantLimit) lexer_.refuse("{} bytes of .const data", constantBytes);
  }

private:
  void parseHeader(PtxLimits limits) {
    lexer_.expect(".version");
    const std::string_view version = lexer_.next();
    if (version.size() != 3 || version[1] != '.') lexer_.refuse("'{}' is not a version", version);
    module_.version = (version[0] - '0') * 10 + (version[2] - '0');
    if (module_.version > limits.version)
      throw Failure(UnsupportedPtxVersion, "PTX {} is newer than the driver", version);

    lexer_.expect(".target");
    const std::string_view name = lexer_.next();
    const auto *target = std::ranges::find(targets, name, &Target::name);
    if (target == std::end(targets)) lexer_.refuse("unknown target '{}'", name);
    if (target->version > module_.version) lexer_.refuse("PTX {} has no {}", version, name);
    if (target->architecture > limits.architecture)
      lexer_.refuse("{} is newer than the card, an sm_{}", name, limits.architecture);
    module_.architecture = target->architecture;
    if (lexer_.accept(",")) lexer_.expect("texmode_independent");

    lexer_.expect(".address_size");
    lexer_.expect("64");
  }

  void parseDefinition() {
    const bool external = lexer_.accept(".extern");
    if (!external && !lexer_.accept(".visible")) lexer_.accept(".weak");
    const std::string_view word = lexer_.next();
    if (word == ".entry" || word == ".func")
      parseFunction(word == ".entry");
    else if (word == ".shared")
      parseSharedVariable(lexer_, external, scope_, module_);
    else if (external)
      lexer_.refuse("nothing defines an .extern {}", word);
    else if (word == ".file")
      lexer_.skipLine();
    else if (word == ".section")
      skipSection();
    else if (word == ".global")
      parseDeviceVariable(lexer_, Space::Global, scope_, module_, memory_);
    else if (word == ".const")
      parseDeviceVariable(lexer_, Space::Const, scope_, module_, memory_);
    else
      lexer_.refuse("unknown directive '{}'", word);
  }

  /// Debug information, which ptxas checks in the tests that assemble.
  void skipSection() {
    while (!lexer_.accept("}"))
      if (lexer_.next().empty()) lexer_.refuse("a section does not end");
  }

  Parameter parseParameter(Function &function, Scope &scope) {
    lexer_.expect(".param");
    const Declaration declared = parseDeclaration(lexer_);
    if (declared.size == 0) lexer_.refuse("'{}' has no size", declared.name);
    if (declared.pointeeAlignment && !function.isKernel) lexer_.refuse(".ptr outside a kernel");
    std::uint64_t &top = function.isKernel ? function.parameterBytes : function.localBytes;
    const std::uint64_t offset = alignUp(top, declared.alignment);
    top = offset + declared.size;
    if (!function.isKernel)
      function.localAlignment = std::max(function.localAlignment, declared.alignment);
    scope.declare(lexer_, declared.name,
                  {Space::Param, offset + (function.isKernel ? paramOrigin : 0), declared.size,
                   !function.isKernel});
    return {offset, declared.size, declared.pointeeAlignment};
  }

  Dimensions parseDimensions() {
    Dimensions result{1, 1, 1};
    for (std::uint32_t &extent : result) {
      extent = lexer_.integer();
      if (extent == 0) lexer_.refuse("a block cannot be empty");
      if (!lexer_.accept(",")) break;
    }
    return result;
  }

  void parseKernelDirectives(Function &kernel) {
    while (lexer_.peek().starts_with('.')) {
      const std::string_view word = lexer_.next();
      if (word == ".reqntid") {
        kernel.requiredBlock = parseDimensions();
      } else if (word == ".maxntid") {
        kernel.maxThreads = std::min<std::uint64_t>(volume(parseDimensions()), 1024);
      } else if (word == ".minnctapersm" || word == ".maxnreg") {
        lexer_.integer();
      } else {
        lexer_.refuse("unknown directive '{}'", word);
      }
    }
    if (kernel.maxThreads && kernel.requiredBlock)
      lexer_.refuse(".reqntid cannot be used with .maxntid");
    if (kernel.parameterBytes > (module_.version >= 81 ? 32764 : 4352))
      lexer_.refuse("'{}' has {} bytes of parameters", kernel.name, kernel.parameterBytes);
  }

  void parseFunction(bool isKernel) {
    Function parsed{.isKernel = isKernel};
    Scope scope{&scope_};
    if (!isKernel && lexer_.accept("(")) {
      parsed.result = parseParameter(parsed, scope);
      lexer_.expect(")");
    }
    parsed.name = lexer_.identifier();
    if (lexer_.accept("(") && !lexer_.accept(")")) {
      do parsed.parameters.push_back(parseParameter(parsed, scope));
      while (lexer_.accept(","));
      lexer_.expect(")");
    }
    if (isKernel)
      parseKernelDirectives(parsed);
    else
      lexer_.accept(".noreturn");

    Function &function = module_.functions.try_emplace(parsed.name, parsed).first->second;
    if (function.isKernel != isKernel || scope_.findVariable(parsed.name) ||
        function.result.value_or(Parameter()).size != parsed.result.value_or(Parameter()).size ||
        !std::ranges::equal(function.parameters, parsed.parameters, {}, &Parameter::size,
                            &Parameter::size))
      lexer_.refuse("'{}' was declared differently", parsed.name);
    if (lexer_.accept(";")) return;
    if (!function.code.empty()) lexer_.refuse("'{}' is defined twice", parsed.name);
    function = std::move(parsed);
    Body(lexer_, module_, function).parse(scope);
  }

  /// Checks that all that a kernel calls is defined, and adds up its shared memory.
  void link(Function &kernel) {
    std::vector<const Function *> pending{&kernel};
    std::set<const Function *> seen;
    while (!pending.empty()) {
      const Function &function = *pending.back();
      pending.pop_back();
      if (function.code.empty()) lexer_.refuse("nothing defines '{}'", function.name);
      kernel.sharedVariables.merge(std::set(function.sharedVariables));
      for (const CallSite &site : function.callSites)
        if (seen.insert(site.callee).second) pending.push_back(site.callee);
    }
    for (const std::size_t index : kernel.sharedVariables) {
      if (index == 0) continue;
      const Region &variable = module_.shared[index];
      kernel.staticSharedBytes = padded(kernel.staticSharedBytes, variable) + variable.size;
    }
    if (kernel.sharedVariables.contains(0))
      kernel.staticSharedBytes = padded(kernel.staticSharedBytes, module_.shared[0]);
    if (kernel.staticSharedBytes > staticSharedLimit)
      lexer_.refuse("'{}' has {} bytes of static shared memory", kernel.name,
                    kernel.staticSharedBytes);
  }

  /// `offset`, raised to the alignment of a shared variable.
  static std::uint64_t padded(std::uint64_t offset, const Region &variable) {
    return alignUp(offset, variable.address % sharedStride);
  }

  Lexer lexer_;
  Module &module_;
  GlobalMemory &memory_;
  Scope scope_;
};

} // namespace

std::unique_ptr<Module> loadModule(std::string_view text, PtxLimits limits, GlobalMemory &memory) {
  auto module = std::make_unique<Module>();
  Parser(text, *module, memory).parse(limits);
  return module;
}

} // namespace weft::standin
