// Barriers, and the instructions in which the threads of a warp meet. A handler leaves what its
// thread offers and how to resume; ptx/grid.cpp resumes the threads once all have come.

#include "cuda_stand_in/instructions/instructions.h"

namespace weft::standin {
namespace {

using State = Thread::State;

constexpr Type word{'b', 32};

void carryOn(Thread &, const Instruction &, const Meeting &) {}

void countVotes(Thread &thread, const Instruction &self, const Meeting &meeting) {
  thread.set(self.operands[0], meeting.votes);
}
void allVote(Thread &thread, const Instruction &self, const Meeting &meeting) {
  thread.set(self.operands[0], meeting.votes == meeting.count);
}
void anyVote(Thread &thread, const Instruction &self, const Meeting &meeting) {
  thread.set(self.operands[0], meeting.votes > 0);
}
void uniformVote(Thread &thread, const Instruction &self, const Meeting &meeting) {
  thread.set(self.operands[0], meeting.votes == 0 || meeting.votes == meeting.count);
}
void ballot(Thread &thread, const Instruction &self, const Meeting &meeting) {
  u32 lanes = 0;
  for (const Thread &other : meeting.threads) lanes |= u32(other.offer != 0) << other.lane;
  thread.set(self.operands[0], lanes & meeting.lanes);
}
void activeLanes(Thread &thread, const Instruction &self, const Meeting &meeting) {
  thread.set(self.operands[0], meeting.lanes);
}

/// Operands: result, barrier, predicate.
template <Thread::Resume Then> void arriveAtBarrier(Thread &thread, const Instruction &self) {
  const u32 barrier = thread.get<u32>(self.operands[1]);
  if (barrier > 15) throw Failure(IllegalInstruction, "there is no barrier {}", barrier);
  thread.wait(State::AtBarrier, barrier, thread.get<bool>(self.operands[2]), Then);
}

/// Operands: result, a T to offer, and at the index in the offset the member mask.
template <class T, Thread::Resume Then> void arriveInWarp(Thread &thread, const Instruction &self) {
  const u32 members = thread.get<u32>(self.operands[self.offset]);
  if (!(members >> thread.lane & 1))
    throw Failure(IllegalInstruction, "the thread is not in its member mask, {:#x}", members);
  thread.wait(State::AtWarp, members, thread.get<T>(self.operands[1]), Then);
}

void memberMask(Statement &s, int index) {
  s.source(word);
  s.instruction.offset = index;
}

/// The variant says whether all threads must come to this very instruction.
void blockBarrier(Statement &s, bool aligned) {
  s.take("cta");
  s.modes.variant = aligned;
  if (s.takeOne("red sync")) {
    s.append(sinkSlot);
    s.source(word);
    s.instruction.run = arriveAtBarrier<carryOn>;
    return;
  }
  constexpr Handler handlers[] = {arriveAtBarrier<countVotes>, arriveAtBarrier<allVote>,
                                  arriveAtBarrier<anyVote>};
  const unsigned reduction = s.takeOne("popc and or");
  s.destination(s.takeType(reduction == 0 ? "u32" : "pred").bits);
  s.source(word);
  s.source({'p', 1});
  s.instruction.run = handlers[reduction];
}

void bar(Statement &s) {
  if (!s.take("warp")) return blockBarrier(s, true);
  s.takeOne("sync");
  memberMask(s, 0);
  s.instruction.run = arriveInWarp<bool, carryOn>;
}

void vote(Statement &s) {
  constexpr Handler handlers[] = {arriveInWarp<bool, ballot>, arriveInWarp<bool, allVote>,
                                  arriveInWarp<bool, anyVote>, arriveInWarp<bool, uniformVote>};
  s.takeOne("sync");
  s.modes.variant = s.takeOne("ballot all any uni");
  s.destination(s.takeType(s.modes.variant == 0 ? "b32" : "pred").bits);
  s.source({'p', 1});
  memberMask(s, 2);
  s.instruction.run = handlers[s.modes.variant];
}

/// Operands: result, value, lane or distance, bounds, member mask, whether the lane was in range.
void takeFromLane(Thread &thread, const Instruction &self, const Meeting &meeting) {
  const int lane = thread.lane;
  const int b = thread.get<u32>(self.operands[2]) & 31;
  const u32 bounds = thread.get<u32>(self.operands[3]);
  const int segment = bounds >> 8 & 31;
  const int limit = (lane & segment) | (bounds & 31 & ~segment);
  const int choices[] = {lane - b, lane + b, lane ^ b, (lane & segment) | (b & ~segment)};
  int from = choices[self.modes.variant];
  const bool inRange = self.modes.variant == 0 ? from >= limit : from <= limit;
  if (!inRange) from = lane;
  thread.set(self.operands[0], meeting.lanes >> from & 1 ? meeting.threads[from].offer : garbage);
  thread.set(self.operands[5], inRange);
}

void shuffle(Statement &s) {
  s.takeOne("sync");
  s.modes.variant = s.takeOne("up down bfly idx");
  s.takeType("b32");
  const Slot result = s.destination(32);
  const Slot inRange = s.open("|") ? s.destination(1) : sinkSlot;
  s.instruction.operands = {result,         s.source(word), s.source(word),
                            s.source(word), s.source(word), inRange};
  s.instruction.offset = 4;
  s.instruction.run = arriveInWarp<u32, takeFromLane>;
}

template <class F>
void reduceLanes(Thread &thread, const Instruction &self, const Meeting &meeting) {
  auto result = u32(thread.offer);
  for (const Thread &other : meeting.threads)
    if (&other != &thread && (meeting.lanes >> other.lane & 1))
      result = F()(result, u32(other.offer));
  thread.set(self.operands[0], result);
}

template <class T, bool Maximum> struct Extreme {
  u32 operator()(u32 a, u32 b) const { return (T(a) < T(b)) == Maximum ? b : a; }
};

void reduce(Statement &s) {
  constexpr Handler handlers[] = {arriveInWarp<u32, reduceLanes<std::bit_and<>>>,
                                  arriveInWarp<u32, reduceLanes<std::bit_or<>>>,
                                  arriveInWarp<u32, reduceLanes<std::bit_xor<>>>,
                                  arriveInWarp<u32, reduceLanes<std::plus<>>>,
                                  arriveInWarp<u32, reduceLanes<Extreme<u32, false>>>,
                                  arriveInWarp<u32, reduceLanes<Extreme<u32, true>>>,
                                  arriveInWarp<u32, reduceLanes<Extreme<int, false>>>,
                                  arriveInWarp<u32, reduceLanes<Extreme<int, true>>>};
  s.require(80, 70);
  s.takeOne("sync");
  const unsigned operation = s.takeOne("and or xor add min max");
  const Type type = s.takeType(operation < 3 ? "b32" : "u32 s32");
  s.modes.variant = operation + (operation > 3 && type.kind == 's' ? 2 : 0);
  s.destination(32);
  s.source(word);
  memberMask(s, 2);
  s.instruction.run = handlers[s.modes.variant];
}

void activeMask(Statement &s) {
  s.destination(s.takeType("b32").bits);
  s.instruction.run = [](Thread &thread, const Instruction &) {
    thread.wait(State::Converging, 0, 0, activeLanes);
  };
}

} // namespace

void addSynchronisation(Decoders &decoders) {
  decoders.other.insert({
      {"bar", bar},
      {"barrier", [](Statement &s) { blockBarrier(s, s.take("aligned")); }},
      {"vote", vote},
      {"shfl", shuffle},
      {"redux", reduce},
      {"activemask", activeMask},
  });
}

} // namespace weft::standin
