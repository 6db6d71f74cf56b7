// Ways into memory that make LLVM assume something: `restrict`, guarded indices, casts and images.

#include "generator.h"

#include <utility>

namespace differential {

/// A buffer in which each work-item has a long row, and a pointer to its own.
void Generator::addRows(Nodes &out) {
  const Type type = Type{random_.percent(60) ? Scalar::UInt : Scalar(random_.below(8))};
  const int length = random_.pick({12, 24, 41}), extent = length * maxItems_;
  const Node rows = use(addHidden("rows", type.in(Space::Global).pointer(), extent));
  rowLength_ = addNumber("length", [&](const Launch &) { return length; });
  const Node stride = random_.percent(50) ? rowLength_ : constant(intType, length);
  row_ = int(declare(out, "row", rows.type,
                     {address(rows, binary(Op::Multiply, {use(frame_.id), stride}), extent)},
                     {.writable = true, .extent = length, .root = int(rows.value)})
                 .value);
}

/// `for (j = 0; j + lag < n; ++j) update(&a[j + lag], &a[j])`, whose parameters are `restrict`.
/// Each call keeps that promise, although the next reads what it wrote.
void Generator::addRecurrence(Nodes &out) {
  const bool wantsRow = random_.percent(70);
  const auto array = find([&](const Symbol &symbol) {
    return symbol.role == Role::Plain && symbol.writable && symbol.extent >= 4 &&
           !typeOf(symbol).isRecord && (!wantsRow || symbol.id == row_);
  });
  if (!array) return addAssignment(out);
  const Type pointer = typeOf(*array).pointer();

  Function helper{.result = intType, .isNoInline = keepsCalls_};
  const auto addParameter = [&](const char *name, const Type &kind) {
    helper.parameters.push_back(int(program_.variables.size()));
    program_.variables.push_back({.name = name, .type = kind, .isRestrict = true});
    return element(use(helper.parameters.back()), constant(intType, 0), 1);
  };
  const Node to = addParameter("to", pointer);
  const Node from = addParameter("from", pointer.in(pointer.space, true));
  const Op op = random_.pick({Op::Add, Op::Subtract});
  helper.body.children = {assign({to, binary(op, {to, binary(Op::Multiply, from, 3)})}),
                          statement(Op::Return, {constant(intType, 0)})};
  program_.functions.push_back(std::move(helper));

  const Node lag = frame_.result || random_.percent(60) ? constant(intType, random_.between(1, 3))
                                                        : frame_.indices[1]; // `k`
  const Node end =
      array->id == row_ && random_.percent(70) ? rowLength_ : constant(intType, array->extent);
  out.push_back(block(false, [&](Nodes &inside) {
    const Node j = declare(inside, "j", intType, {constant(intType, 0)}, {});
    const Node later = binary(Op::Add, {j, lag});
    const Node call = statement(Op::Call,
                                {declare(inside, "r", intType, {constant(intType, 0)}, {}),
                                 address(use(array->id), later, array->extent),
                                 address(use(array->id), j, array->extent)},
                                int64_t(program_.functions.size() - 1));
    inside.push_back(
        statement(Op::For, {binary(Op::Less, {later, end}), statement(Op::Block, {call}),
                            assign({j, binary(Op::Add, j, 1)})}));
  }));
}

/// `for (...) if (id >= d) use(row[id - d])` and its kin. The index is right only under its guard,
/// and does not change in the loop, so LLVM hoists it out of both.
void Generator::addGuardedLoop(Nodes &out) {
  const auto array = find([](const Symbol &symbol) {
    return symbol.role == Role::Plain && symbol.extent >= 32 && !symbol.writable;
  });
  if (!array) return addAssignment(out);
  const Scalar scalar = random_.percent(50) ? Scalar::UInt : Scalar(random_.below(8));
  const int reach = array->extent / 2;
  const Node id = cast(scalar, usesGroups_ && random_.percent(60) ? workItem(Query::LocalId, 0)
                                                                  : use(frame_.id));
  const Node distance =
      cast(scalar, frame_.result || random_.percent(30) ? smallInteger(true) : frame_.indices[1]);

  Node guard, place;
  switch (random_.below(6)) {
  case 0:
    guard = binary(Op::Less, {id, distance});
    place = binary(Op::Subtract, {binary(Op::Subtract, distance, 1), id});
    break;
  case 1: // It wraps to a small number.
    place = binary(Op::Subtract, {id, distance});
    guard = binary(Op::Less, place, std::min(reach, 100));
    break;
  case 2:
    place = binary(Op::Add, {id, distance});
    guard = binary(Op::Equal, binary(Op::And, place, 1), 0);
    place = binary(Op::Divide, place, 2);
    break;
  default:
    guard = binary(Op::LessEqual, {distance, id});
    place = binary(Op::Subtract, {id, distance});
  }
  if (maxItems_ > reach) guard = binary(Op::LogicalAnd, {guard, binary(Op::Less, id, reach % 128)});

  const Node end = binary(Op::And, read(intType, true, 0), 7);
  out.push_back(block(false, [&](Nodes &inside) {
    const Node j = declare(inside, "j", intType, {constant(intType, 0)}, {.uniform = true});
    const Node walk = block(false, [&](Nodes &statements) {
      const Node start = binary(Op::Multiply, j, random_.between(1, 2));
      const Node row = declare(statements, "row", typeOf(*array).pointer(),
                               {address(use(array->id), start, array->extent, reach)},
                               {.extent = reach, .root = array->root});
      statements.push_back(when(guard, {mix(numberIn(element(row, place, reach), false, 0))}));
    });
    inside.push_back(statement(
        Op::For, {binary(Op::LessEqual, {j, end}), walk, assign({j, binary(Op::Add, j, 1)})}));
  }));
}

/// `for (j = first; j <= last; ++j) use(a[start + j * stride])`, up or down, with its neighbour.
void Generator::addColumnLoop(Nodes &out) {
  const auto array = find([](const Symbol &symbol) {
    return symbol.role == Role::Plain && symbol.extent >= 32 && !symbol.writable;
  });
  if (!array) return addAssignment(out);
  const auto upTo = [&](int mask, bool uniform) {
    return binary(Op::And, read(intType, uniform, 0), mask);
  };
  const int first = random_.between(-2, 1);
  const Op direction = random_.pick({Op::Add, Op::Add, Op::Subtract});
  out.push_back(block(false, [&](Nodes &inside) {
    const Node start = declare(inside, "start", intType, {binary(Op::Add, upTo(7, false), 11)}, {});
    const Node stride = declare(inside, "stride", intType, {upTo(3, random_.percent(80))}, {});
    const Node last = declare(inside, "last", intType, {upTo(3, random_.percent(60))}, {});
    const Node j = declare(inside, "j", intType, {constant(intType, first)}, {});
    Nodes uses;
    for (int offset = random_.below(2); offset >= 0; --offset) {
      const Node place =
          binary(Op::Add, binary(direction, {start, binary(Op::Multiply, {j, stride})}), offset);
      uses.push_back(mix(numberIn(element(use(array->id), place, array->extent), false, 0)));
    }
    inside.push_back(
        statement(Op::For, {binary(Op::LessEqual, {j, last}), statement(Op::Block, uses),
                            assign({j, binary(Op::Add, j, 1)})}));
  }));
}

/// A private array of words that is also used as other integers: through a union, or through a
/// pointer to any of its bytes.
void Generator::addPunning(Nodes &out) {
  const Type words = uintType.array(random_.pick({4, 8, 16}));
  const int size = int(program_.sizeOf(words));
  const Node array = declare(out, "words", words, initialValues(words),
                             {.writable = true, .extent = words.length});
  const bool isUnion = dialect_ != Dialect::Cpu || random_.percent(60);
  program_.variables[array.value].isUnion = isUnion;
  for (int count = random_.between(1, 3); count > 0; --count) {
    const Type view = random_.pick(unionMembers);
    const int length = size / int(program_.sizeOf(view));
    Node place;
    if (isUnion) {
      place =
          element(make(Op::Reinterpret, view.pointer(), {array}), index(length, false, 0), length);
    } else {
      const Node bytes = make(Op::Reinterpret, Type{Scalar::UChar}.pointer(), {array});
      const Node start = address(bytes, index(size, false, 0), size, size / length);
      place = element(make(Op::Reinterpret, view.pointer(), {start}), constant(intType, 0), 1);
    }
    out.push_back(random_.percent(50) ? mix(place) : assign({place, expression(view, false, 1)}));
    if (!frame_.divergent && random_.percent(20)) out.push_back(barrier(Space::Local));
  }
}

/// A pointer that leads into one address space or another.
void Generator::addGenericPointer(Nodes &out) {
  const auto suits = [&](const Symbol &symbol) {
    return (symbol.role == Role::Plain || symbol.role == Role::Exchanged) &&
           symbol.extent >= pointerExtent && typeOf(symbol).space != Space::Constant;
  };
  const auto first = find(suits);
  if (!first) return addPointer(out);
  const Type type = typeOf(*first).pointer().in(Space::Generic, true);
  const auto second = find([&](const Symbol &symbol) {
    return suits(symbol) && typeOf(symbol).element() == type.element();
  });
  const auto into = [&](const Symbol &symbol) {
    return make(
        Op::Reinterpret, type,
        {address(use(symbol.id), index(symbol.extent, false, 0), symbol.extent, pointerExtent)});
  };
  const Node pointer =
      declare(out, "any", type,
              {make(Op::Select, type, {condition(false, 0), into(*first), into(*second)})},
              {.extent = pointerExtent});
  out.push_back(mix(make(Op::SpaceOf, intType, {pointer})));
}

/// An image to read anywhere, and one in which each work-item writes its own pixel.
void Generator::addImages() {
  for (const bool readOnly : {true, false}) {
    const Scalar channel = random_.percent(30) ? Scalar::Float : Scalar(random_.below(6));
    const Type pixel{channel, random_.pick({1, 2, 4, 4})};
    const int width = random_.pick({5, 16, 33, 64});
    const int height = readOnly ? random_.between(1, 9) : (maxItems_ + width - 1) / width;
    const int id = addHidden("image", pixel.in(Space::Global, readOnly).pointer(), width * height);
    program_.variables[id].imageWidth = width;
    images_.push_back(id);
  }
}

void Generator::addImageAccess(Nodes &out) {
  const Node image = use(images_[random_.percent(30)]);
  const int width = program_.variables[image.value].imageWidth;
  const Type pixel = image.type.element();
  const Type colour{isFloat(pixel.scalar) ? Scalar::Float : integerOf(32, isSigned(pixel.scalar)),
                    4};
  if (!image.type.readOnly) {
    const Node id = cast(Scalar::Int, use(frame_.id));
    return out.push_back(statement(
        Op::ImageWrite, {image, binary(Op::Remainder, id, width), binary(Op::Divide, id, width),
                         cast(colour.scalar, expression({pixel.scalar, 4}, false, 1))}));
  }
  const auto sampling = Sampling(random_.below(4));
  const auto coordinate = [&](int size, bool uniform) {
    const Node place = cast(Scalar::UInt, index(size, uniform, 0));
    if (sampling == Sampling::None) return cast(Scalar::Int, binary(Op::Remainder, place, size));
    return binary(Op::Subtract, cast(Scalar::Int, binary(Op::And, place, 1023)), random_.below(3));
  };
  const int height = program_.variables[image.value].extent / width;
  out.push_back(mix(make(Op::ImageRead, colour,
                         {image, coordinate(width, false), coordinate(height, random_.percent(60))},
                         int(sampling))));
}

} // namespace differential
