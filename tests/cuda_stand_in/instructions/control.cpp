#include "cuda_stand_in/instructions/instructions.h"

#include <algorithm>

namespace weft::standin {
namespace {

/// A thread that spins must let the one it waits for run.
constexpr u32 jumpsPerTurn = 4096;

void jump(Thread &thread, u32 label) {
  thread.next = &thread.function->code[thread.function->labels[label]];
  if (++thread.jumps % jumpsPerTurn == 0) thread.state = Thread::State::Yielded;
}

void branch(Statement &s) {
  s.take("uni");
  s.instruction.offset = s.body.label(s.lexer.identifier());
  s.instruction.run = [](Thread &thread, const Instruction &self) { jump(thread, self.offset); };
}

void branchByIndex(Statement &s) {
  s.takeOne("idx");
  s.take("uni");
  s.source({'u', 32});
  s.separator();
  s.instruction.offset = s.body.labelList(s.lexer.identifier());
  s.instruction.run = [](Thread &thread, const Instruction &self) {
    const auto &labels = thread.function->labelLists[self.offset];
    const u32 index = thread.get<u32>(self.operands[0]);
    if (index >= labels.size())
      throw Failure(IllegalInstruction, "brx.idx has no target {}", index);
    jump(thread, labels[index]);
  };
}

void enterCallee(Thread &thread, const Instruction &self) {
  const CallSite &site = thread.function->callSites[self.offset];
  const std::size_t from = thread.activations.back().firstByte;
  thread.enter(*site.callee);
  const std::size_t to = thread.activations.back().firstByte;
  for (std::size_t index = 0; index < site.arguments.size(); ++index)
    std::memcpy(&thread.local[to + site.callee->parameters[index].offset],
                &thread.local[from + site.arguments[index].offset], site.arguments[index].size);
}

Parameter argument(Statement &s) {
  const Variable *variable = s.scope.findVariable(s.lexer.identifier());
  if (!variable || variable->space != Space::Param || !variable->inFrame)
    s.refuse("arguments and results must be .param variables");
  return {variable->address, variable->size};
}

void call(Statement &s) {
  s.take("uni");
  Lexer &lexer = s.lexer;
  CallSite site;
  if (lexer.accept("(")) {
    site.result = argument(s);
    lexer.expect(")");
    lexer.expect(",");
  }
  const std::string_view name = lexer.identifier();
  const auto found = s.body.module.functions.find(name);
  if (found == s.body.module.functions.end() || found->second.isKernel)
    s.refuse(fmt::format("'{}' is not a device function", name));
  site.callee = &found->second;
  if (lexer.accept(",")) {
    lexer.expect("(");
    while (!lexer.accept(")")) {
      if (!site.arguments.empty()) lexer.expect(",");
      site.arguments.push_back(argument(s));
    }
  }
  if (site.result.value_or(Parameter()).size != site.callee->result.value_or(Parameter()).size ||
      !std::ranges::equal(site.arguments, site.callee->parameters, {}, &Parameter::size,
                          &Parameter::size))
    s.refuse(fmt::format("the call does not match the declaration of '{}'", name));
  s.instruction.offset = s.body.function.callSites.size();
  s.body.function.callSites.push_back(std::move(site));
  s.instruction.run = enterCallee;
}

void exitThread(Thread &thread, const Instruction &) { thread.state = Thread::State::Exited; }
void trap(Thread &, const Instruction &) { throw Failure(LaunchFailed, "trap"); }

template <Handler Run> void plain(Statement &s) { s.instruction.run = Run; }

} // namespace

void returnFromFunction(Thread &thread, const Instruction &) { thread.leave(); }

void addControl(Decoders &decoders) {
  decoders.other.insert({
      {"bra", branch},
      {"brx", branchByIndex},
      {"call", call},
      {"ret", plain<returnFromFunction>},
      {"exit", plain<exitThread>},
      {"trap", plain<trap>},
  });
}

} // namespace weft::standin
