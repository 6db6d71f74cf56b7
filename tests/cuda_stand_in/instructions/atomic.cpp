// Atomics and fences. A card runs one thread at a time, so every access is already atomic and
// sequentially consistent: orders and scopes are checked for their form only.

#include "cuda_stand_in/instructions/real.h"

namespace weft::standin {
namespace {

template <class T, class F> void update(Thread &thread, const Instruction &self) {
  const Space space = self.space == Space::Generic ? spaceOf(thread.address(self)) : self.space;
  if (space != Space::Global && space != Space::Shared)
    throw Failure(InvalidAddressSpace, "an atomic is neither in global nor in shared memory");
  std::byte *bytes = thread.locate(self, sizeof(T), Access::Write);
  T old;
  std::memcpy(&old, bytes, sizeof old);
  const T operand = thread.get<T>(self.operands[1]);
  T result;
  if constexpr (std::is_invocable_v<F, T, T>)
    result = T(F()(old, operand));
  else if constexpr (std::is_integral_v<T>)
    result = F()(old, operand, thread.get<T>(self.operands[2]));
  else
    result = F()(old, operand, space);
  std::memcpy(bytes, &result, sizeof result);
  thread.set(self.operands[0], old);
}

template <class F> Type onIntegers(Statement &s, std::string_view types, F) {
  const Type type = s.takeType(types);
  withInteger(type, [&]<class T>(T) { s.instruction.run = update<T, F>; });
  return type;
}

/// Single precision flushes subnormals in global memory, and keeps them in shared memory.
struct AddReals {
  template <class T> T operator()(T old, T operand, Space space) const {
    const Modes modes{.flush = std::is_same_v<T, float> && space == Space::Global};
    return evaluate<std::plus<>>(modes, old, operand);
  }
};

Type add(Statement &s) {
  const Type type = s.takeType(s.take("noftz") ? "f16 f16x2" : "u32 s32 u64 f32 f64");
  using AddIntegers = decltype([](u64 old, u64 operand) { return old + operand; });
  if (type.kind == 'f')
    withReal(type, [&]<class T>(T) { s.instruction.run = update<T, AddReals>; });
  else
    withInteger(type, [&]<class T>(T) { s.instruction.run = update<T, AddIntegers>; });
  return type;
}

Type takeOperation(Statement &s) {
  constexpr std::string_view bits = "b32 b64", numbers = "u32 s32 u64 s64";
  switch (s.takeOne("and or xor min max inc dec exch add")) {
  case 0: return onIntegers(s, bits, std::bit_and());
  case 1: return onIntegers(s, bits, std::bit_or());
  case 2: return onIntegers(s, bits, std::bit_xor());
  case 3: return onIntegers(s, numbers, [](auto old, auto b) { return std::min(old, b); });
  case 4: return onIntegers(s, numbers, [](auto old, auto b) { return std::max(old, b); });
  case 5: return onIntegers(s, "u32", [](u32 old, u32 b) { return old >= b ? 0 : old + 1; });
  case 6:
    return onIntegers(s, "u32", [](u32 old, u32 b) { return old == 0 || old > b ? b : old - 1; });
  case 7: return onIntegers(s, bits, [](auto, auto b) { return b; });
  default: return add(s);
  }
}

template <bool Returns> void atomic(Statement &s) {
  s.takeAny(Returns ? "relaxed acquire release acq_rel" : "relaxed release");
  takeScope(s);
  if (s.take("global"))
    s.instruction.space = Space::Global;
  else if (s.take("shared"))
    s.instruction.space = Space::Shared;
  const bool compares = Returns && s.take("cas");
  const auto compareAndSwap = [](auto old, auto b, auto c) { return old == b ? c : old; };
  const Type type = compares ? onIntegers(s, "b16 b32 b64", compareAndSwap) : takeOperation(s);
  if (Returns)
    s.destination(type.bits);
  else
    s.append(sinkSlot);
  s.address(type.bits / 8);
  s.source(type);
  if (compares) s.source(type);
}

void nothing(Thread &, const Instruction &) {}

void fence(Statement &s) {
  if (s.takeAny("acquire release"))
    s.require(90, 86);
  else
    s.takeAny("sc acq_rel");
  if (!takeScope(s)) s.refuse("needs a scope");
  s.instruction.run = nothing;
}

void memoryBarrier(Statement &s) {
  s.takeOne("cta gl sys");
  s.instruction.run = nothing;
}

} // namespace

bool takeScope(Statement &statement) {
  if (!statement.take("cluster")) return statement.takeAny("cta gpu sys").has_value();
  statement.require(90, 78);
  return true;
}

void addAtomics(Decoders &decoders) {
  decoders.other.insert({{"atom", atomic<true>},
                         {"red", atomic<false>},
                         {"fence", fence},
                         {"membar", memoryBarrier}});
}

} // namespace weft::standin
