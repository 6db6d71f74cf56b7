#include "interpreter.h"

#include "arithmetic.h"
#include "collectives.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace differential {
namespace {

constexpr size_t stepLimit = 400'000;

/// The lanes of a number, or a pointer's object and offset.
using Value = std::array<uint64_t, 16>;

struct Pointer {
  uint64_t object, offset;
};

/// A kind of access: one of these four, or the `Op` of an atomic whose result is not used.
/// Accesses of one kind commute, unless they are writes.
using Access = Op;
constexpr Access untouched = Op::Block, reading = Op::Variable, writing = Op::Assign,
                 locked = Op::Take;

Access merge(Access earlier, Access later) {
  return earlier == untouched || earlier == later ? later : writing;
}

/// What has been done to one byte of shared memory. An epoch lasts from one barrier to the next.
struct History {
  int group = -1, epoch = -1, item = -1; ///< Of the last access; the item is -1 for several.
  Access otherGroups = untouched, thisGroup = untouched, thisEpoch = untouched;
};

struct Object {
  Space space = Space::Private;
  size_t size = 0, frameOffset = 0;
  Bytes bytes; ///< Empty for an object in the work-item's frame.
  std::vector<History> history;
  bool needsLock = false;
};

struct WorkItem {
  int index = 0;
  Size3 localId{};
  size_t step = 0;
  std::vector<size_t> calls;
  size_t laps = 0; ///< Of loops that contain a barrier.
  bool finished = false, holdsLock = false;
  Bytes frame;
};

/// Whether the whole group must get to the statement.
bool isConvergentBarrier(const Node &node) {
  return node.op == Op::Barrier || node.op == Op::Collective;
}

class Interpreter {
public:
  /// `backwards` is the order in which the work-items of a group take their turns.
  Interpreter(const Program &program, const Flow &flow, const Launch &launch, bool backwards)
      : program_(program), flow_(flow), launch_(launch), backwards_(backwards),
        objects_(2 * program.variables.size()) {
    for (size_t id = 0; id < program.variables.size(); ++id) {
      const Type &type = program.variables[id].type;
      Object &object = objects_[id];
      object.size = type.isPointer ? sizeof(Pointer) : program.sizeOf(type);
      if (type.length && type.space == Space::Local) share(object, type, Bytes(object.size));
      object.frameOffset = frame_.size();
      if (object.bytes.empty()) frame_.resize(frame_.size() + object.size);
    }
    for (const int id : program.kernel().parameters) bind(id);
    barriersBefore_.push_back(0);
    for (const Step &step : flow.steps) {
      const Node *node = step.statement;
      const bool barrier =
          node && (isConvergentBarrier(*node) ||
                   (node->op == Op::Call && program.functions[node->value].hasBarriers));
      barriersBefore_.push_back(barriersBefore_.back() + barrier);
    }
  }

  Arguments run() {
    const Size3 &local = launch_.local;
    for (groupId_[2] = 0; groupId_[2] * local[2] < launch_.global[2]; ++groupId_[2])
      for (groupId_[1] = 0; groupId_[1] * local[1] < launch_.global[1]; ++groupId_[1])
        for (groupId_[0] = 0; groupId_[0] * local[0] < launch_.global[0]; ++groupId_[0]) runGroup();
    Arguments results;
    for (const int id : program_.kernel().parameters)
      if (launch_.arguments.contains(id) && program_.variables[id].type.isPointer)
        results[id] = objects_[bufferOf(id)].bytes;
    return results;
  }

private:
  size_t bufferOf(int argument) const { return program_.variables.size() + argument; }

  static void share(Object &object, const Type &type, Bytes bytes) {
    object.space = type.space;
    object.size = bytes.size();
    object.bytes = std::move(bytes);
    if (!type.readOnly) object.history.resize(object.size);
  }

  void bind(int id) {
    const Variable &variable = program_.variables[id];
    unsigned char *slot = &frame_[objects_[id].frameOffset];
    if (!variable.type.isPointer) {
      std::memcpy(slot, launch_.arguments.at(id).data(), objects_[id].size);
      return;
    }
    const Pointer pointer{bufferOf(variable.aliasOf < 0 ? id : variable.aliasOf), 0};
    std::memcpy(slot, &pointer, sizeof pointer);
    if (variable.aliasOf >= 0) {
      if (objects_[pointer.object].bytes.empty()) throw Invalid("an alias has no buffer");
    } else if (variable.type.space == Space::Local) {
      const size_t size = program_.sizeOf(variable.type.element()) * variable.extent;
      share(objects_[pointer.object], variable.type, Bytes(size));
    } else {
      share(objects_[pointer.object], variable.type, launch_.arguments.at(id));
      objects_[pointer.object].needsLock = variable.needsLock;
    }
  }

  void record(History &history, Space space, Access access) const {
    if (history.group != group_) {
      if (space == Space::Local && access != writing) throw Invalid("unwritten local memory");
      if (space != Space::Local && history.thisGroup != untouched)
        history.otherGroups = merge(history.otherGroups, history.thisGroup);
      history.group = group_;
      history.thisGroup = untouched;
    }
    const int epoch = space == Space::Local ? localEpoch_ : globalEpoch_;
    if (history.epoch != epoch) {
      history.epoch = epoch;
      history.item = item_->index;
      history.thisEpoch = untouched;
    }
    if (history.item != item_->index) history.item = -1;
    history.thisEpoch = merge(history.thisEpoch, access);
    history.thisGroup = merge(history.thisGroup, access);
    if ((history.item < 0 && history.thisEpoch == writing) ||
        (history.otherGroups != untouched && merge(history.otherGroups, access) == writing))
      throw Invalid("a race");
  }

  unsigned char *touch(Pointer pointer, size_t size, Access access) {
    Object &object = objects_[pointer.object];
    if (pointer.offset + size > object.size) throw Invalid("an access out of bounds");
    if (object.bytes.empty()) return &item_->frame[object.frameOffset + pointer.offset];
    if (object.needsLock && !item_->holdsLock) throw Invalid("an access without the lock");
    if (object.needsLock) access = locked;
    if (!object.history.empty())
      for (size_t i = 0; i < size; ++i)
        record(object.history[pointer.offset + i], object.space, access);
    return &object.bytes[pointer.offset];
  }

  static size_t laneBytes(const Type &type) { return type.isPointer ? 8 : bitsOf(type.scalar) / 8; }
  static int laneCount(const Type &type) { return type.isPointer ? 2 : type.width; }

  static Value decode(const unsigned char *bytes, const Type &type) {
    Value value{};
    for (int lane = 0; lane < laneCount(type); ++lane) {
      std::memcpy(&value[lane], bytes + lane * laneBytes(type), laneBytes(type));
      if (!type.isPointer) value[lane] = normalise(type.scalar, value[lane]);
    }
    return value;
  }

  static void encode(unsigned char *bytes, const Type &type, const Value &value) {
    for (int lane = 0; lane < laneCount(type); ++lane)
      std::memcpy(bytes + lane * laneBytes(type), &value[lane], laneBytes(type));
  }

  Value load(Pointer from, const Type &type, Access access = reading) {
    return decode(touch(from, laneBytes(type) * laneCount(type), access), type);
  }

  void store(Pointer to, const Type &type, const Value &value, Access access = writing) {
    encode(touch(to, laneBytes(type) * laneCount(type), access), type, value);
  }

  Pointer pointerFrom(Node &node) {
    const Value value = evaluate(node);
    return {value[0], value[1]};
  }

  Pointer locate(Node &node) {
    if (node.op == Op::Variable) return {uint64_t(node.value), 0};
    if (node.op == Op::Member) {
      const Pointer record = locate(node.children[0]);
      return {record.object, record.offset + program_.offsetOf(node.value)};
    }
    Pointer pointer = pointerFrom(node.children[0]);
    uint64_t index = evaluate(node.children[1])[0];
    if (index >= uint64_t(node.value)) {
      node.guarded = true;
      index = uint32_t(index) % node.value;
    }
    pointer.offset += index * program_.sizeOf(node.type);
    if (pointer.offset > objects_[pointer.object].size) throw Invalid("a pointer out of bounds");
    return pointer;
  }

  uint64_t query(Query query, size_t axis) const {
    switch (query) {
    case Query::GlobalId:
      return launch_.offset[axis] + groupId_[axis] * launch_.local[axis] + item_->localId[axis];
    case Query::GlobalSize: return launch_.global[axis];
    case Query::GlobalOffset: return launch_.offset[axis];
    case Query::LocalId: return item_->localId[axis];
    case Query::LocalSize: return groupSize_[axis];
    case Query::GroupId: return groupId_[axis];
    case Query::GroupCount: return launch_.groups()[axis];
    case Query::SubGroupId: return item_->index / program_.subGroupSize;
    case Query::SubGroupLane: return item_->index % program_.subGroupSize;
    default: {
      const size_t before = item_->index - item_->index % program_.subGroupSize;
      return std::min<size_t>(program_.subGroupSize,
                              groupSize_[0] * groupSize_[1] * groupSize_[2] - before);
    }
    }
  }

  /// The pixel that a read or a write of an image means, unless that is its border.
  std::optional<Pointer> locatePixel(Node &access, Sampling sampling) {
    const Variable &image = program_.variables[access.children[0].value];
    const int64_t sizes[] = {image.imageWidth, image.extent / image.imageWidth};
    int64_t number = 0;
    for (const int axis : {1, 0}) {
      const auto wanted = int64_t(evaluate(access.children[1 + axis])[0]);
      const int64_t nearest = std::clamp<int64_t>(wanted, 0, sizes[axis] - 1);
      if (wanted != nearest && sampling == Sampling::None) throw Invalid("outside an image");
      if (wanted != nearest && sampling == Sampling::Border) return std::nullopt;
      number = number * sizes[axis] + nearest;
    }
    return Pointer{pointerFrom(access.children[0]).object,
                   number * program_.sizeOf(image.type.element())};
  }

  Value readImage(Node &read) {
    const Type pixel = read.children[0].type.element();
    const auto place = locatePixel(read, Sampling(read.value));
    Value colour = place ? load(*place, pixel) : Value{};
    if (pixel.width < 4) colour[3] = isFloat(pixel.scalar) ? fromDouble(pixel.scalar, 1) : 1;
    return colour;
  }

  void writeImage(Node &write) {
    const Type pixel = write.children[0].type.element();
    const Value colour = evaluate(write.children[3]);
    for (const uint64_t channel : colour)
      if (normalise(pixel.scalar, channel) != channel) throw Invalid("a colour out of range");
    store(*locatePixel(write, Sampling::None), pixel, colour);
  }

  Value laneWise(Node &node) {
    const size_t count = node.children.size();
    const Scalar scalar = node.children[0].type.scalar;
    Value a = evaluate(node.children[0]);
    const Value b = count > 1 ? evaluate(node.children[1]) : a;
    const Value c = count > 2 ? evaluate(node.children[2]) : a;
    const bool isMask = node.type.width > 1 && node.op >= Op::Less && node.op <= Op::NotEqual;
    for (int lane = 0; lane < node.type.width; ++lane) {
      a[lane] = node.op == Op::Convert
                    ? convert(scalar, node.type.scalar, a[lane], node.guarded)
                    : compute(node.op, scalar, a[lane], b[lane], c[lane], node.guarded);
      if (isMask) a[lane] = -a[lane];
    }
    return a;
  }

  Value evaluate(Node &node) {
    const Value value = evaluateUnchecked(node);
    if (isFloat(node.type.scalar) && node.type.isNumber())
      for (int lane = 0; lane < node.type.width; ++lane)
        if (std::isnan(toDouble(node.type.scalar, value[lane]))) throw Invalid("a NaN");
    return value;
  }

  Value evaluateUnchecked(Node &node) {
    const auto child = [&](size_t index) { return evaluate(node.children[index]); };
    const auto eachLane = [&](auto laneValue) {
      Value value{};
      for (int lane = 0; lane < node.type.width; ++lane) value[lane] = laneValue(lane);
      return value;
    };
    switch (node.op) {
    case Op::Constant: return eachLane([&](int) { return node.value; });
    case Op::WorkItem: return {query(Query(node.value / 3), node.value % 3)};
    case Op::LogicalAnd: return {child(0)[0] && child(1)[0]};
    case Op::LogicalOr: return {child(0)[0] || child(1)[0]};
    case Op::Any: {
      const Value mask = child(0);
      return {std::any_of(mask.begin(), mask.begin() + node.children[0].type.width,
                          [](uint64_t lane) { return int64_t(lane) < 0; })};
    }
    case Op::Select: {
      const Value mask = child(0);
      if (node.children[0].type.width == 1) return child(mask[0] ? 1 : 2);
      const Value yes = child(1), no = child(2);
      return eachLane([&](int lane) { return int64_t(mask[lane]) < 0 ? yes[lane] : no[lane]; });
    }
    case Op::Reinterpret: {
      if (node.type.isPointer) return child(0);
      std::array<unsigned char, sizeof(Value)> bytes{};
      encode(bytes.data(), node.children[0].type, child(0));
      return decode(bytes.data(), node.type);
    }
    case Op::Vector:
      return eachLane([&](int lane) { return child(lane % node.children.size())[0]; });
    case Op::Swizzle: {
      const Value source = child(0);
      return eachLane([&](int lane) { return source[node.value >> 4 * lane & 15]; });
    }
    case Op::VectorLoad: return load(pointerFrom(node.children[0]), node.type);
    case Op::Component: return {child(0)[child(1)[0] % node.children[0].type.width]};
    case Op::SpaceOf: return {uint64_t(objects_[child(0)[0]].space)};
    case Op::ImageRead: return readImage(node);
    case Op::Address:
    case Op::Variable:
    case Op::Index:
    case Op::Member: {
      const Pointer place = locate(node.op == Op::Address ? node.children[0] : node);
      if (node.op == Op::Address || node.type.length) return {place.object, place.offset};
      return load(place, node.type);
    }
    default: return laneWise(node);
    }
  }

  void copy(Pointer to, Node &from) {
    if (from.type != recordType) return store(to, from.type, evaluate(from));
    const size_t size = program_.sizeOf(recordType);
    const unsigned char *source = touch(locate(from), size, reading);
    std::memmove(touch(to, size, writing), source, size);
  }

  void declare(Node &node) {
    const Type &type = program_.variables[node.value].type;
    if (type.length && type.space == Space::Local) return;
    Pointer next{uint64_t(node.value), 0};
    const size_t size = objects_[next.object].size;
    std::memset(touch(next, size, writing), 0, size);
    for (Node &initial : node.children) {
      copy(next, initial);
      next.offset += program_.sizeOf(initial.type);
    }
  }

  void assign(Node &place, Node &source) {
    if (place.op != Op::Swizzle) return copy(locate(place), source);
    Node &vector = place.children[0];
    const Value part = evaluate(source);
    Value whole = evaluate(vector);
    for (int lane = 0; lane < place.type.width; ++lane)
      whole[place.value >> 4 * lane & 15] = part[lane];
    store(locate(vector), vector.type, whole);
  }

  uint64_t update(Pointer cell, const Type &type, Op op, uint64_t operand, Access access) {
    bool wraps = false;
    const uint64_t old = load(cell, type, access)[0];
    store(cell, type, {compute(op, type.scalar, old, operand, 0, wraps)}, access);
    return old;
  }

  void execute(Node &node) {
    std::vector<Node> &children = node.children;
    switch (node.op) {
    case Op::Declare: return declare(node);
    case Op::Assign: return assign(children[0], children[1]);
    case Op::VectorStore: return copy(pointerFrom(children[0]), children[1]);
    case Op::ImageWrite: return writeImage(node);
    case Op::Unreached: throw Invalid("a statement that must not run");
    case Op::Take:
    case Op::Release:
      if (item_->holdsLock == (node.op == Op::Take)) throw Invalid("a lock out of turn");
      item_->holdsLock = !item_->holdsLock;
      touch(pointerFrom(children[0]), sizeof(uint32_t), locked);
      return;
    case Op::RetriedSum:
    case Op::Atomic: {
      const bool keepsOld = children.size() > 2;
      const Op op = node.op == Op::RetriedSum ? Op::Add : Op(node.value);
      const uint64_t old = update(pointerFrom(children[0]), children[1].type, op,
                                  evaluate(children[1])[0], keepsOld ? writing : op);
      if (keepsOld) store(locate(children[2]), children[2].type, {old});
      return;
    }
    case Op::Ticket: {
      const Pointer counter = pointerFrom(children[0]);
      const uint64_t ticket = update(counter, uintType, Op::Add, 1, Op::Ticket);
      update({counter.object, counter.offset + 4}, uintType, Op::Add, uint32_t(ticket * ticket),
             Op::Ticket);
      return;
    }
    case Op::Call: {
      const std::vector<int> &parameters = program_.functions[node.value].parameters;
      for (size_t i = 0; i < parameters.size(); ++i) {
        const Pointer slot{uint64_t(parameters[i]), 0};
        const Type &type = program_.variables[parameters[i]].type;
        if (type.isPointer)
          store(slot, type, evaluate(children[i + 1]));
        else
          copy(slot, children[i + 1]);
      }
      item_->calls.push_back(item_->step);
      item_->step = flow_.entries[node.value];
      return;
    }
    case Op::Return:
      item_->finished = item_->calls.empty();
      if (item_->finished) return;
      item_->step = item_->calls.back();
      item_->calls.pop_back();
      return copy(locate(flow_.steps[item_->step - 1].statement->children[0]), children[0]);
    default: throw std::logic_error("not a simple statement");
    }
  }

  bool isTaken(const Step &step) {
    if (step.kind == Step::Jump) return true;
    const auto value = int64_t(evaluate(step.statement->children[0])[0]);
    return step.kind == Step::JumpUnless ? !value : step.caseValue < 0 || value == step.caseValue;
  }

  void runToBarrier() {
    while (!item_->finished) {
      const size_t here = item_->step++;
      const Step &step = flow_.steps[here];
      if (++steps_ > stepLimit) throw Invalid("too many steps");
      if (!step.statement) {
        if (!item_->calls.empty()) throw Invalid("a function returns no value");
        item_->finished = true;
        return;
      }
      if (isConvergentBarrier(*step.statement)) return;
      try {
        if (step.kind == Step::Run) {
          execute(*step.statement);
        } else if (isTaken(step)) {
          item_->step = step.target;
          item_->laps += barriersBefore_[step.target] < barriersBefore_[here];
        }
      } catch (Invalid &fault) {
        fault.statement = step.statement;
        throw;
      }
    }
  }

  void runCollective(Node &node, std::vector<WorkItem> &items) try {
    const auto function = std::bit_cast<Collective>(node.value);
    const size_t size =
        function.team == Collective::WorkGroup ? items.size() : program_.subGroupSize;
    const auto ask = [&](WorkItem &item, int child) {
      item_ = &item;
      return evaluate(node.children[child])[0];
    };
    for (size_t first = 0; first < items.size(); first += size) {
      const auto team = std::span(items).subspan(first, std::min(size, items.size() - first));
      std::vector<uint64_t> rounds;
      for (WorkItem &item : team)
        rounds.push_back(function.form == Collective::Once ? !!ask(item, 2) : ask(item, 2));
      if (std::ranges::max(rounds) > 3) throw Invalid("too many steps");
      for (uint64_t round = 0; round <= std::ranges::max(rounds); ++round) {
        std::vector<std::optional<Contribution>> brought(team.size());
        for (size_t i = 0; i < team.size(); ++i)
          if (function.form == Collective::ByKey ? round == rounds[i] : round < rounds[i])
            brought[i] = {ask(team[i], 1), ask(team[i], 3)};
        const Type &type = node.children[0].type;
        const std::vector<uint64_t> results = computeCollective(function, type.scalar, brought);
        for (size_t i = 0; i < team.size(); ++i) {
          item_ = &team[i];
          if (brought[i]) store(locate(node.children[0]), type, {results[i]});
        }
      }
    }
  } catch (Invalid &fault) {
    fault.statement = &node;
    throw;
  }

  void runGroup() {
    for (int axis = 0; axis < 3; ++axis)
      groupSize_[axis] = std::min(launch_.local[axis],
                                  launch_.global[axis] - groupId_[axis] * launch_.local[axis]);
    const Size3 &local = groupSize_;
    std::vector<WorkItem> items;
    items.reserve(local[0] * local[1] * local[2]);
    for (size_t i = 0; i < local[0] * local[1] * local[2]; ++i)
      items.push_back({.index = int(i),
                       .localId = {i % local[0], i / local[0] % local[1], i / local[0] / local[1]},
                       .step = flow_.entries.back(),
                       .frame = frame_});
    ++group_;
    ++globalEpoch_;
    ++localEpoch_;
    for (const WorkItem &first = backwards_ ? items.back() : items.front(); !first.finished;) {
      for (size_t turn = 0; turn < items.size(); ++turn) {
        WorkItem &item = items[backwards_ ? items.size() - 1 - turn : turn];
        item_ = &item;
        runToBarrier();
        if (item.holdsLock) throw Invalid("a lock that is not released");
        if (item.finished != first.finished ||
            (!item.finished &&
             (item.step != first.step || item.calls != first.calls || item.laps != first.laps)))
          throw Invalid("a divergent barrier");
      }
      if (first.finished) break;
      Node &meeting = *flow_.steps[first.step - 1].statement;
      if (meeting.op == Op::Collective) {
        runCollective(meeting, items);
        continue;
      }
      ++localEpoch_;
      if (meeting.value) ++globalEpoch_;
    }
    item_ = nullptr;
  }

  const Program &program_;
  const Flow &flow_;
  const Launch &launch_;
  bool backwards_;
  std::vector<Object> objects_; ///< Each variable, then the buffer of each.
  Bytes frame_;                 ///< A work-item's private memory as the kernel starts.
  std::vector<int> barriersBefore_;
  Size3 groupId_{}, groupSize_{};
  WorkItem *item_ = nullptr;
  int group_ = 0, localEpoch_ = 0, globalEpoch_ = 0;
  size_t steps_ = 0;
};

} // namespace

std::vector<Arguments> interpret(Program &program) {
  const Flow flow = flatten(program);
  std::vector<Arguments> results;
  results.reserve(program.launches.size());
  const bool hasLock = std::ranges::any_of(program.variables, &Variable::needsLock);
  for (const Launch &launch : program.launches) {
    results.push_back(Interpreter(program, flow, launch, false).run());
    if (hasLock && Interpreter(program, flow, launch, true).run() != results.back())
      throw Invalid("a result that depends on who takes the lock first");
  }
  return results;
}

} // namespace differential
