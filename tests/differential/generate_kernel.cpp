// The outline of a program: its launches, arguments, shared memory and functions.

#include "generator.h"
#include "interpreter.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace differential {
namespace {

int volume(const Size3 &size) { return int(size[0] * size[1] * size[2]); }

} // namespace

void Generator::chooseFeatures() {
  usesGroups_ = random_.percent(70);
  frame_.hasBarriers = usesGroups_ && random_.percent(65);
  budget_ = random_.pick({3, 6, 10, 14, 20, 30});
  program_.isVersion3 = dialect_ != Dialect::Portable && random_.percent(45);
  hasLoneItems_ = usesGroups_ && !frame_.hasBarriers && budget_ <= 6 && random_.percent(10);
  hasEdges_ = program_.isVersion3 && usesGroups_ && random_.percent(25);
  if (program_.isVersion3 && frame_.hasBarriers && random_.percent(55))
    program_.subGroupSize = dialect_ == Dialect::Cpu ? random_.pick({4, 8, 16, 16, 32, 64}) : 32;
}

void Generator::chooseTypes() {
  const bool vectors = random_.percent(40);
  types_ = {intType, uintType};
  for (int count = random_.between(1, 4); count > 0; --count) {
    const Scalar scalar = random_.percent(20)
                              ? Scalar::Float
                              : Scalar(random_.below(dialect_ == Dialect::Portable ? 10 : 11));
    const bool vector = vectors && random_.percent(60);
    types_.push_back({scalar, vector ? random_.pick({2, 2, 3, 4, 4, 4, 4, 8, 16}) : 1});
  }

  usesRecord_ = random_.percent(30);
  std::vector<Type> &fields = program_.fields;
  const auto alignment = [&](const Type &type) { return program_.sizeOf(type.element()); };
  for (int count = random_.between(2, 4); count > 0; --count) {
    Type type = anyType();
    if (type.width > 2) type.width = 4;
    fields.insert(std::ranges::upper_bound(fields, alignment(type), std::greater{}, alignment),
                  type.width == 1 && random_.percent(25) ? type.array(3) : type);
  }
  if (const size_t over = program_.sizeOf(recordType) % alignment(fields[0]))
    fields.push_back(Type{Scalar::UChar}.array(int(alignment(fields[0]) - over)));
}

Size3 Generator::chooseLocalSize() {
  const auto size = [&](std::initializer_list<size_t> sizes) { return random_.pick(sizes); };
  switch (program_.dimensions) {
  case 1:
    if (random_.percent(50)) return {size({8, 16, 24, 32, 32, 40, 48, 64, 64, 128}), 1, 1};
    return {random_.percent(12) ? 1 : size_t(random_.between(2, 70)), 1, 1};
  case 2:
    if (random_.percent(40))
      return random_.pick<Size3>({{8, 8, 1}, {8, 8, 1}, {16, 16, 1}, {4, 4, 1}, {32, 2, 1}});
    return {size({1, 2, 3, 4, 5, 8, 9, 16, 17}), size({1, 2, 3, 4, 7, 8}), 1};
  default: return {size({1, 2, 3, 4, 8, 11, 16}), size({1, 2, 3, 4}), size({1, 2, 3, 4})};
  }
}

void Generator::chooseLaunches() {
  program_.dimensions = random_.pick({1, 1, 1, 1, 2, 2, 3});
  hasOffsets_ = random_.percent(25);
  const int count = hasLoneItems_ ? 1 : random_.percent(5) ? 10 : random_.percent(15) ? 2 : 1;
  program_.requiresGroupSize = count == 1 && random_.percent(10);
  for (int i = 0; i < count; ++i) {
    Launch launch;
    launch.global = launch.local = chooseLocalSize();
    launch.hasLocalSize = usesGroups_ || program_.requiresGroupSize || random_.percent(50);
    for (int axis = 0; axis < program_.dimensions; ++axis) {
      if (const int groups = random_.between(1, 4); volume(launch.global) * groups <= 260)
        launch.global[axis] *= groups;
      if (!launch.hasLocalSize && random_.percent(40)) ++launch.global[axis];
      if (hasEdges_ && random_.percent(60))
        launch.global[axis] += random_.below(launch.local[axis]);
      if (hasOffsets_ && random_.percent(80))
        launch.offset[axis] =
            random_.pick<size_t>({1, 3, 8, 64, 101, 65530, 0x7fff'fffa, 0xffff'fff9});
    }
    if (hasLoneItems_) { // So many that they are run side by side.
      launch.local = {1, 1, 1};
      launch.global[0] *= 2100 / volume(launch.global) + 1;
    }
    if (!launch.hasLocalSize) launch.local = {1, 1, 1};
    maxItems_ = std::max(maxItems_, volume(launch.global));
    maxGroupSize_ = std::max(maxGroupSize_, volume(launch.local));
    maxGroups_ = std::max(maxGroups_, volume(launch.groups()));
    if (dialect_ == Dialect::Cpu && random_.percent(20))
      launch.placement = random_.pick({Placement::Misaligned, Placement::SystemMemory});
    program_.launches.push_back(launch);
  }
}

void Generator::fill(Bytes &bytes, const Type &type) {
  for (int i = 0; i < std::max(type.length, 1); ++i) {
    if (type.isRecord) {
      for (const Type &field : program_.fields) fill(bytes, field);
      continue;
    }
    for (int lane = 0; lane < type.width + (type.width == 3); ++lane) {
      const uint64_t bits = randomBits(type.scalar);
      for (int bit = 0; bit < bitsOf(type.scalar); bit += 8) bytes.push_back(bits >> bit);
    }
  }
}

Generator::Symbol Generator::addArgument(const std::string &name, const Type &type, Symbol symbol) {
  symbol.root = int(program_.variables.size());
  symbol = addVariable(name, type, symbol);
  Variable &variable = program_.variables[symbol.id];
  variable.extent = symbol.extent;
  variable.isRestrict = type.isPointer && random_.percent(25);
  variable.isVolatile = type.isPointer && type.space != Space::Constant && random_.percent(2);
  if (type.space != Space::Local)
    for (Launch &launch : program_.launches)
      fill(launch.arguments[symbol.id], type.array(symbol.extent));
  return symbol;
}

/// A buffer that only its own kind of statement uses.
int Generator::addHidden(const std::string &name, const Type &type, int extent) {
  const int id = addArgument(name, type, {.extent = extent}).id;
  frame_.scope.pop_back();
  return id;
}

Node Generator::addNumber(const std::string &name,
                          const std::function<int(const Launch &)> &number) {
  const int id = addArgument(name, intType, {.uniform = true}).id;
  for (Launch &launch : program_.launches) {
    const int32_t value = number(launch);
    std::memcpy(launch.arguments[id].data(), &value, sizeof value);
  }
  return use(id);
}

void Generator::addInputs() {
  frame_.indices.push_back(addNumber("n", [&](const Launch &launch) {
    return std::max(1, volume(launch.global) - random_.pick({0, 0, 1, 3, 9, 20}));
  }));
  frame_.indices.push_back(addNumber("k", [&](const Launch &) { return random_.between(1, 7); }));
  if (random_.percent(50))
    addArgument("value", usesRecord_ && random_.percent(50) ? recordType : anyType(),
                {.uniform = true});

  for (int count = random_.between(1, 3); count > 0; --count) {
    Type type = usesRecord_ && random_.percent(40) ? recordType : anyType();
    const bool small = random_.percent(10);
    const int extent = small ? 32 : std::max(maxItems_ * random_.pick({1, 1, 2, 5}), 32);
    type = type.in(small ? Space::Constant : Space::Global, true).pointer();
    addArgument("in", type, {.uniform = true, .extent = extent});
    if (random_.percent(25)) addArgument("in", type, {.uniform = true, .extent = extent});
  }

  same_ = addArgument("same", intType.in(Space::Global, true).pointer(), {.extent = maxItems_}).id;
  for (Launch &launch : program_.launches)
    std::ranges::fill(launch.arguments[same_], random_.below(4));
}

void Generator::chooseLayout(Symbol &symbol, int owners) {
  symbol.layout = random_.percent(30) ? Layout::Linear : Layout(random_.below(10));
  symbol.slots = random_.pick({2, 3, 4, 4, 5, 8});
  const int rounded = (owners + 15) / 16 * 16;
  switch (symbol.layout) {
  case Layout::Shifted: symbol.extent = owners + symbol.slots; break;
  case Layout::Xor: symbol.extent = rounded; break;
  case Layout::Turned: symbol.extent = rounded * symbol.slots; break;
  case Layout::Rows:
  case Layout::Planes: symbol.extent = owners * symbol.slots; break;
  default: symbol.extent = owners;
  }
}

void Generator::addOutputs() {
  const auto storable = [&] {
    Type type = usesRecord_ && random_.percent(30) ? recordType : anyType();
    if (type.width == 3) type.width = 4; // a store may or may not write the fourth lane
    return type.in(Space::Global).pointer();
  };
  const Type words = uintType.in(Space::Global).pointer();
  result_ = addArgument("result", words, {.extent = maxItems_, .role = Role::Owned}).id;

  for (int count = random_.between(1, 3); count > 0; --count) {
    Symbol symbol{.writable = true, .role = Role::Owned};
    chooseLayout(symbol, maxItems_);
    symbol = addArgument("out", storable(), symbol);
    if (!random_.percent(12)) continue;
    const int alias = addVariable("alias", typeOf(symbol), symbol).id;
    program_.variables[alias].aliasOf = symbol.id;
    program_.variables[symbol.id].isRestrict = false;
  }

  if (random_.percent(25)) {
    const Scalar scalar = random_.pick({Scalar::Int, Scalar::UInt, Scalar::Long, Scalar::ULong});
    addArgument("counters", Type{scalar}.in(Space::Global).pointer(),
                {.extent = random_.pick({1, 4, 19}),
                 .role = Role::Counters,
                 .atomic = random_.pick({Op::Add, Op::Add, Op::Subtract, Op::And, Op::Or, Op::Xor,
                                         Op::Min, Op::Max})});
  }
  if (program_.isVersion3 && random_.percent(15)) {
    const Scalar scalar =
        random_.pick({Scalar::Float, Scalar::Float, Scalar::Double, Scalar::Half});
    const int id = addArgument("reals", Type{scalar}.in(Space::Global).pointer(),
                               {.extent = random_.pick({1, 1, 4}),
                                .role = Role::Counters,
                                .atomic = scalar != Scalar::Half && random_.percent(60)
                                              ? Op::Add
                                              : random_.pick({Op::Min, Op::Max})})
                       .id;
    // Every element is 2.
    const uint64_t start = fromDouble(scalar, 2);
    for (Launch &launch : program_.launches)
      for (size_t i = 0; unsigned char &byte : launch.arguments[id])
        byte = start >> i++ * 8 % bitsOf(scalar);
  }
  if (random_.percent(10)) tickets_ = addHidden("tickets", words, 2);
}

void Generator::addGroupMemory(Nodes &out) {
  for (int count = random_.between(1, 3); count > 0; --count) {
    Symbol symbol{.writable = true, .uniform = true, .role = Role::Exchanged};
    Type type = usesRecord_ && random_.percent(15) ? recordType : anyType();
    chooseLayout(symbol, maxGroupSize_);
    if (type.width == 3) type.width = 2;
    if (program_.sizeOf(type) * symbol.extent > 8192) type = intType;
    if (random_.percent(20)) {
      type = random_.pick({intType, uintType});
      symbol = {.extent = random_.pick({1, 4, 19}),
                .role = Role::Counters,
                .atomic = random_.pick({Op::Add, Op::Add, Op::Or, Op::Xor, Op::Min, Op::Max})};
    } else if (random_.percent(20)) {
      const int extent = symbol.extent * maxGroups_;
      const Type pointer = type.in(Space::Global).pointer();
      const Node buffer = use(addHidden("slices", pointer, extent));
      const Node group = linear(Query::GroupId, Query::GroupCount, Scalar::UInt);
      declare(out, "slice", pointer,
              {address(buffer, binary(Op::Multiply, group, symbol.extent), extent)}, symbol);
      continue;
    }

    const Nodes values = {type.isRecord ? use(find([&](const Symbol &candidate) {
                                                return typeOf(candidate) == recordType;
                                              })->id)
                                        : expression(type, false, 1)};
    type = type.in(Space::Local);
    const Node array = random_.percent(35)
                           ? use(addArgument("scratch", type.pointer(), symbol).id)
                           : declare(out, "tile", type.array(symbol.extent), {}, symbol);
    frame_.scope.back().role = Role::Counters; // not to be read until all of it is written
    Node groupSize = workItem(Query::LocalSize, 0);
    for (int axis = 1; axis < program_.dimensions; ++axis)
      groupSize = binary(Op::Multiply, {groupSize, workItem(Query::LocalSize, axis)});
    const Node i = declare(out, "i", intType, {cast(Scalar::Int, use(frame_.localId))}, {});
    out.push_back(statement(
        Op::For, {binary(Op::Less, i, symbol.extent),
                  statement(Op::Block, {assign({element(array, i, symbol.extent), values[0]})}),
                  assign({i, binary(Op::Add, {i, groupSize})})}));
  }
  out.push_back(barrier(Space::Local));
  for (Symbol &symbol : frame_.scope)
    if (symbol.role == Role::Counters && symbol.writable) symbol.role = Role::Exchanged;
}

/// Combines far-apart inputs element by element, as code that is vectorised by hand does. Returns a
/// buffer, and the variable to store there.
std::pair<Generator::Symbol, Node> Generator::addStreams(Nodes &out) {
  const Type type{Scalar(random_.below(10)), random_.pick({1, 2, 3, 4, 4, 8, 16})};
  const Type stored{random_.percent(60) ? type.scalar : Scalar(random_.below(10)), type.width};
  types_ = {type, stored};
  const int count = random_.pick({2, 3, 4, 9}), distance = 2 * maxItems_ + 256;
  const Symbol planes = addArgument("planes", stored.in(Space::Global, true).pointer(),
                                    {.uniform = true, .extent = count * distance});
  const Node sum = declare(out, "sum", type, {literal(type)}, {.writable = true});
  for (int plane = 0; plane < count; ++plane) {
    const Node place = random_.percent(80)   ? use(frame_.id)
                       : random_.percent(50) ? binary(Op::Multiply, use(frame_.id), 2)
                                             : index(distance, false, 0);
    Node value = element(use(planes.id), binary(Op::Add, place, plane * distance), planes.extent);
    if (type.width > 1 && random_.percent(20))
      value = adapt(adapt(value, {stored.scalar, random_.pick({2, 4, 8})}), stored);
    if (random_.percent(15))
      value = make(Op::Select, stored, {condition(random_.percent(40), 0), value, literal(stored)});
    const Op op = isFloat(type.scalar) ? random_.pick({Op::Add, Op::Subtract})
                                       : random_.pick({Op::Add, Op::Xor, Op::Min, Op::AddSat});
    const Node step = assign({sum, binary(op, {sum, adapt(value, type)})});
    out.push_back(random_.percent(15) ? when(condition(random_.percent(30), 0), {step}) : step);
  }
  const Type result{stored.scalar, stored.width == 3 ? 4 : stored.width};
  return {addArgument("out", result.in(Space::Global).pointer(),
                      {.writable = true, .extent = maxItems_, .role = Role::Owned}),
          sum};
}

Node Generator::linear(Query id, Query size, Scalar scalar) {
  const auto coordinate = [&](int axis) {
    Node node = workItem(id, axis);
    if (id == Query::GlobalId && usesGroups_ && !hasEdges_ && random_.percent(15))
      return cast(scalar, binary(Op::Add, {binary(Op::Multiply, {workItem(Query::GroupId, axis),
                                                                 workItem(Query::LocalSize, axis)}),
                                           workItem(Query::LocalId, axis)}));
    if (id == Query::GlobalId && hasOffsets_)
      node = binary(Op::Subtract, {node, workItem(Query::GlobalOffset, axis)});
    return cast(scalar, node);
  };
  // Sometimes dimension 0 varies slowest.
  const bool turned = id == Query::GlobalId ? maxItems_ % 5 == 0 : maxGroupSize_ % 3 == 0;
  const auto axisAt = [&](int step) { return turned ? step : program_.dimensions - 1 - step; };
  Node node = coordinate(axisAt(0));
  for (int step = 1; step < program_.dimensions; ++step)
    node = binary(Op::Add, {binary(Op::Multiply, {node, workItem(size, axisAt(step))}),
                            coordinate(axisAt(step))});
  return node;
}

void Generator::beginFunction(Nodes &out) {
  const auto addId = [&](const char *name, Query id, Query size) {
    const Scalar scalar =
        random_.pick({Scalar::Int, Scalar::Int, Scalar::UInt, Scalar::UInt, Scalar::ULong});
    frame_.indices.push_back(declare(out, name, {scalar}, {linear(id, size, scalar)}, {}));
    return frame_.scope.back().id;
  };
  frame_.id = addId("id", Query::GlobalId, Query::GlobalSize);
  if (usesGroups_) frame_.localId = addId("lid", Query::LocalId, Query::LocalSize);
  frame_.hash = int(declare(out, "hash", uintType, {constant(uintType, 1)}, {}).value);
  frame_.divergent = !frame_.hasBarriers;
  frame_.exits = {{Op::Return, frame_.divergent}};
}

void Generator::endFunction(Nodes &out) {
  for (const Symbol &symbol : std::vector(frame_.scope)) {
    if (!symbol.writable || symbol.role != Role::Plain) continue;
    const Node whole =
        typeOf(symbol).isIndexed() ? elementOf(symbol, false, 0).node : use(symbol.id);
    out.push_back(mix(numberIn(whole, false, 0)));
  }
  out.push_back(storeResult());
}

Generator::Callee Generator::addFunction() {
  Callee callee;
  Frame inner{.result = anyType(), .exchanging = -1};
  inner.hasBarriers = !frame_.divergent && random_.percent(keepsCalls_ ? 20 : 60);
  for (const Symbol &symbol : frame_.scope)
    if (symbol.id != frame_.exchanging && random_.percent(symbol.role == Role::Exchanged ? 70 : 20))
      callee.arguments.push_back(symbol);

  Frame outer = std::exchange(frame_, inner);
  Function function{.result = *inner.result,
                    .hasBarriers = inner.hasBarriers,
                    .isNoInline = keepsCalls_ && random_.percent(80)};
  for (Symbol symbol : callee.arguments) {
    Type type = typeOf(symbol);
    if (!type.isIndexed() && symbol.writable && !symbol.uniform && random_.percent(50))
      symbol.extent = 1;
    if (symbol.extent) type = type.pointer();
    function.parameters.push_back(addVariable("a", type, symbol).id);
    const auto mayOverlap = [&](const Symbol &other) {
      return other.id != symbol.id && (other.root < 0 || other.root == symbol.root);
    };
    program_.variables.back().isRestrict = type.isPointer && symbol.root >= 0 &&
                                           std::ranges::none_of(callee.arguments, mayOverlap) &&
                                           random_.percent(50);
  }
  beginFunction(function.body.children);
  for (int count = random_.between(1, 4); count > 0; --count) addStatement(function.body.children);
  endFunction(function.body.children);
  frame_ = std::move(outer);

  callee.function = int(program_.functions.size());
  program_.functions.push_back(std::move(function));
  return callee;
}

Program Generator::run() {
  keepsCalls_ = random_.percent(35);
  chooseFeatures();
  chooseTypes();
  chooseLaunches();
  if (budget_ >= 14 && program_.launches.size() == 1 && random_.percent(2)) paddings_ = 7;
  addInputs();
  addOutputs();
  if (random_.percent(10)) addImages();

  Function kernel{.hasBarriers = frame_.hasBarriers};
  Nodes &out = kernel.body.children;
  beginFunction(out);
  if (usesRecord_) declare(out, "s", recordType, initialValues(recordType), {.writable = true});
  if (random_.percent(15)) {
    Nodes values;
    const Type type = anyType();
    const int extent = type.width == 1 ? random_.pick({8, 16, 32, 64, 128}) : 8;
    for (int i = 0; i < extent; ++i) values.push_back(literal(type));
    const Node table = declare(out, "table", type.in(Space::Constant, true).array(extent), values,
                               {.uniform = true, .extent = extent});
    out.push_back(mix(numberIn(element(table, index(extent, false, 1), extent), false, 0)));
  }
  if (random_.percent(12)) addRows(out);
  if (program_.isVersion3 && random_.percent(25)) addLock(out);
  if (frame_.hasBarriers)
    addGroupMemory(out);
  else if (random_.percent(30))
    out.push_back(
        when(binary(Op::LessEqual, {frame_.indices[0], use(frame_.id)}), {statement(Op::Return)}));
  if (random_.percent(10)) { // Private arrays would keep the loops as they are.
    for (int count = random_.between(1, 2); count > 0; --count) addGridStrideLoop(out);
    for (budget_ = random_.below(3); budget_ > 0;) addStatement(out);
  } else if (random_.percent(12)) {
    const auto [buffer, sum] = addStreams(out);
    for (budget_ = random_.below(5); budget_ > 0;) addStatement(out);
    out.push_back(assign({ownElement(buffer).node, adapt(sum, typeOf(buffer).element())}));
  } else {
    for (int count = random_.between(1, 3); count > 0; --count) addDeclaration(out);
    while (budget_ > 0) addStatement(out);
  }
  while (paddings_) addPadding(out);
  if (frame_.hasBarriers) {
    addCounterCheck(out);
    frame_.divergent = frame_.exits[0].divergent = true;
    for (budget_ = random_.below(3); budget_ > 0;) addStatement(out);
  }
  endFunction(out);

  for (size_t id = 0; id < program_.variables.size(); ++id) {
    const Variable &variable = program_.variables[id];
    if (program_.launches[0].arguments.contains(int(id)) || variable.extent ||
        variable.aliasOf >= 0)
      kernel.parameters.push_back(int(id));
  }
  program_.functions.push_back(std::move(kernel));
  return std::move(program_);
}

Test generate(uint64_t seed, Dialect dialect) {
  Random random(seed);
  for (;;) {
    Program program = Generator(random, dialect).run();
    for (int repairs = 0; repairs < 20; ++repairs) {
      try {
        std::vector<Arguments> expected = interpret(program);
        return {std::move(program), std::move(expected)};
      } catch (const Invalid &fault) {
        Node *culprit = fault.statement;
        if (!culprit) break;
        if (culprit->op != Op::Declare) {
          *culprit = Node{};
          continue;
        }
        for (Node &initial : culprit->children)
          if (initial.type.isNumber()) initial = constant(initial.type, 1);
      }
    }
  }
}

} // namespace differential
