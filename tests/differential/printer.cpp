#include "arithmetic.h"
#include "tree.h"

#include <fmt/ranges.h>

#include <bit>
#include <cstring>
#include <set>
#include <span>

namespace differential {
namespace {

using fmt::format;

constexpr std::array scalarNames{"char", "uchar", "short", "ushort", "int", "uint",
                                 "long", "ulong", "float", "double", "half"};
constexpr std::array spaceNames{"", "global ", "local ", "constant ", "generic "};
constexpr std::array queryNames{
    "global_id", "global_size", "global_offset", "local_id",           "local_size",
    "group_id",  "num_groups",  "sub_group_id",  "sub_group_local_id", "sub_group_size"};
// In the order of `Op`.
constexpr std::array operationNames{
    "+",      "-",       "*",         "/",        "%",   "&",    "|",     "^",    "<<",  ">>",
    "<",      "<=",      ">",         "==",       "!=",  "&&",   "||",    "min",  "max", "mul_hi",
    "rotate", "add_sat", "overflows", "popcount", "clz", "fabs", "floor", "sqrt", "fma", "any"};
static_assert(operationNames.size() == size_t(Op::Constant));
const std::map<Op, std::string_view> atomicNames{
    {Op::Add, "add"}, {Op::Subtract, "sub"}, {Op::And, "and"}, {Op::Or, "or"},
    {Op::Xor, "xor"}, {Op::Multiply, "mul"}, {Op::Min, "min"}, {Op::Max, "max"}};

// By `Collective::Kind`, of the team, the operation, the operand, the lane and the cluster's size.
constexpr std::array collectiveCalls{
    "{0}_reduce_{1}({2})",         "{0}_scan_inclusive_{1}({2})",
    "{0}_scan_exclusive_{1}({2})", "sub_group_clustered_reduce_{1}({2}, {4})",
    "{0}_broadcast({2}, {3})",     "sub_group_broadcast_first({2})",
    "sub_group_shuffle({2}, {3})", "{0}_any({2}) != 0",
    "{0}_all({2}) != 0",           "sub_group_ballot({2}).x",
    "sub_group_elect() != 0",      "(sub_group_barrier(CLK_LOCAL_MEM_FENCE), {2})"};

const char *suffixOf(const Type &colour) {
  return isFloat(colour.scalar) ? "f" : isSigned(colour.scalar) ? "i" : "ui";
}

std::string nameOf(const Type &type) {
  if (type.isRecord) return "Record";
  return scalarNames[int(type.scalar)] + (type.width > 1 ? std::to_string(type.width) : "");
}

std::string qualifiersOf(const Type &type) {
  return format("{}{}", spaceNames[int(type.space)], type.readOnly ? "const " : "");
}

std::string declaration(const Variable &variable) {
  const Type &type = variable.type;
  if (variable.imageWidth)
    return format("{}_only image2d_t {}", type.readOnly ? "read" : "write", variable.name);
  return format("{}{}{} {}{}{}{}", variable.isVolatile ? "volatile " : "", qualifiersOf(type),
                nameOf(type), type.isPointer ? "*" : "", variable.isRestrict ? "restrict " : "",
                variable.name, type.length ? format("[{}]", type.length) : "");
}

std::string literal(Scalar scalar, uint64_t bits) {
  if (isFloat(scalar))
    return format("({:a}{})", toDouble(scalar, bits),
                  scalar == Scalar::Float  ? "f"
                  : scalar == Scalar::Half ? "h"
                                           : "");
  if (bitsOf(scalar) < 32) return format("(({}){})", nameOf({scalar}), int64_t(bits));
  const char *suffix = std::array{"", "u", "L", "UL"}[int(scalar) - int(Scalar::Int)];
  if (!isSigned(scalar) || int64_t(bits) >= 0) return format("{}{}", bits, suffix);
  // The lowest number has no positive counterpart to negate.
  if (normalise(scalar, -bits) == bits) return format("({}{} - 1)", int64_t(bits + 1), suffix);
  return format("({}{})", int64_t(bits), suffix);
}

class Printer {
public:
  explicit Printer(const Program &program) : program_(program) {}

  std::string run() {
    std::string functions;
    called_.insert(program_.functions.size() - 1);
    for (size_t index = program_.functions.size(); index-- > 0;)
      if (called_.contains(index)) functions.insert(0, function(index));

    std::string text;
    for (const Launch &launch : program_.launches)
      text += format("// {}\n", describe(program_, launch));
    if (program_.isVersion3) text += "// options -cl-std=CL3.0\n";
    text += "#pragma OPENCL FP_CONTRACT OFF\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
    if (functions.find("Record") != std::string::npos) {
      text += "typedef struct {";
      for (size_t i = 0; i < program_.fields.size(); ++i)
        text += format(" {};", declaration({format("f{}", i), program_.fields[i]}));
      text += " } Record;\n";
    }
    return format("{}{}{}", text, fmt::join(helpers_, ""), functions);
  }

private:
  std::string list(std::span<const Node> nodes) {
    std::vector<std::string> texts;
    for (const Node &node : nodes) texts.push_back(expression(node));
    return format("{}", fmt::join(texts, ", "));
  }

  std::string infix(const Node &node) {
    const std::string a = expression(node.children[0]), b = expression(node.children[1]);
    const std::string type = nameOf(node.type), symbol = operationNames[int(node.op)];
    const Scalar scalar = node.type.scalar;
    if (!node.guarded) return format("({} {} {})", a, symbol, b);
    if (node.op != Op::Divide && node.op != Op::Remainder)
      return format("as_{0}(as_u{0}({1}) {2} as_u{0}({3}))", type, a, symbol, b);

    const std::string name = (node.op == Op::Divide ? "divide_" : "remainder_") + type;
    const std::string lowest = literal(scalar, normalise(scalar, 1ULL << (bitsOf(scalar) - 1)));
    const std::string overflows =
        isSigned(scalar) ? format(" || (a == {} && b == ({})(-1))", lowest, type) : "";
    helpers_.insert(
        format("{0} {1}({0} a, {0} b) {{ return a {2} (b == ({0})(0){3} ? ({0})(1) : b); }}\n",
               type, name, symbol, overflows));
    return format("{}({}, {})", name, a, b);
  }

  std::string expression(const Node &node) {
    if (node.op < Op::Min) return infix(node);
    if (node.op == Op::Overflows)
      helpers_.insert(format("__attribute__((overloadable)) {0} overflows({0} a, {0} b) "
                             "{{ return __builtin_add_overflow(a, b, &a); }}\n",
                             nameOf(node.type)));
    if (node.op < Op::Constant)
      return format("{}({})", operationNames[int(node.op)], list(node.children));

    const auto child = [&](size_t index) { return expression(node.children[index]); };
    const std::string type = nameOf(node.type);
    switch (node.op) {
    case Op::Constant: {
      const std::string lane = literal(node.type.scalar, node.value);
      return node.type.width == 1 ? lane : format("(({})({}))", type, lane);
    }
    case Op::Variable: {
      const Variable &variable = program_.variables[node.value];
      return variable.name + (variable.isUnion ? ".as_words" : "");
    }
    case Op::WorkItem:
      if (Query(node.value / 3) >= Query::SubGroupId)
        return format("((size_t)get_{}())", queryNames[node.value / 3]);
      return format("get_{}({})", queryNames[node.value / 3], node.value % 3);
    case Op::Select: {
      const std::string text = format("({} ? {} : {})", child(0), child(1), child(2));
      const bool promoted =
          node.type.isNumber() && node.type.width == 1 && bitsOf(node.type.scalar) < 32;
      return promoted ? format("(({}){})", type, text) : text;
    }
    case Op::Convert:
      if (node.type.width == 1 && !node.guarded) return format("(({}){})", type, child(0));
      return format("convert_{}{}({})", type, node.guarded ? "_sat" : "", child(0));
    case Op::Reinterpret:
      if (!node.type.isPointer) return format("as_{}({})", type, child(0));
      if (node.type.space == Space::Generic && node.children[0].op == Op::Address)
        return format("(({}{} *){})", qualifiersOf(node.type), type, child(0));
      if (const Node &array = node.children[0];
          array.op == Op::Variable && program_.variables[array.value].isUnion)
        return format("{}.of_{}", program_.variables[array.value].name, type);
      helpers_.insert(format("typedef {0} __attribute__((may_alias)) any_{0};\n", type));
      return format("(({}any_{} *){})", qualifiersOf(node.type), type, child(0));
    case Op::Vector: return format("(({})({}))", type, list(node.children));
    case Op::Swizzle: {
      std::string text = child(0) + ".s";
      for (int lane = 0; lane < node.type.width; ++lane)
        text += format("{:x}", node.value >> 4 * lane & 15);
      return text;
    }
    case Op::Index:
      if (!node.guarded) return format("{}[{}]", child(0), child(1));
      return format("{}[(uint){} % {}u]", child(0), child(1), node.value);
    case Op::Member: return format("{}.f{}", child(0), node.value);
    case Op::Address: // No `vload` takes a pointer to volatile memory.
      if (const Node &place = node.children[0];
          place.op == Op::Index && place.children[0].op == Op::Variable &&
          program_.variables[place.children[0].value].isVolatile)
        return format("(({}{} *)&{})", qualifiersOf(node.type), type, child(0));
      return format("(&{})", child(0));
    case Op::VectorLoad: return format("vload{}(0, {})", node.type.width, child(0));
    case Op::Component:
      return format("{}[{} % {}u]", child(0), child(1), node.children[0].type.width);
    case Op::SpaceOf: return format("((to_global({0}) != 0) + 2 * (to_local({0}) != 0))", child(0));
    case Op::ImageRead: return imageRead(node);
    case Op::Assign: return format("{} = {}", child(0), child(1));
    default: throw std::logic_error("not an expression");
    }
  }

  std::string imageRead(const Node &node) {
    const auto sampling = Sampling(node.value);
    std::string place = format("(int2)({})", list(std::span(node.children).subspan(1)));
    if (sampling == Sampling::EdgeAtReals) place = format("convert_float2({}) + 0.5f", place);
    if (sampling != Sampling::None) {
      const char *mode = sampling == Sampling::Border ? "CLAMP" : "CLAMP_TO_EDGE";
      helpers_.insert(format("constant sampler_t {0} = CLK_NORMALIZED_COORDS_FALSE | "
                             "CLK_ADDRESS_{0} | CLK_FILTER_NEAREST;\n",
                             mode));
      place = format("{}, {}", mode, place);
    }
    return format("read_image{}({}, {})", suffixOf(node.type), expression(node.children[0]), place);
  }

  std::string unionOf(const Variable &variable, const Node &declaration) {
    std::string members = format("uint as_words[{}];", variable.type.length);
    for (const Type &member : unionMembers)
      members += format(" {0} of_{0}[{1}];", nameOf(member),
                        program_.sizeOf(variable.type) / program_.sizeOf(member));
    return format("union {{ {} }} {} = {{{{{}}}}};", members, variable.name,
                  list(declaration.children));
  }

  std::string atomicObject(const Node &pointer) {
    return format("(volatile {}atomic_{} *){}", qualifiersOf(pointer.type), nameOf(pointer.type),
                  expression(pointer));
  }

  std::string take(const Node &node) {
    constexpr std::array forms{
        "while (atomic_exchange_explicit({0}, 1, memory_order_acquire)) {{}}",
        "while (atomic_cmpxchg({1}, 0, 1)) {{}} "
        "atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);",
        "do {{ while (atomic_load_explicit({0}, memory_order_relaxed)) {{}} }} "
        "while (atomic_exchange({0}, 1));",
        "for (uint seen = 0; !atomic_compare_exchange_weak({0}, &seen, 1);) seen = 0;"};
    return format(fmt::runtime(forms[node.value]), atomicObject(node.children[0]),
                  expression(node.children[0]));
  }

  std::string collective(const Node &node) {
    const auto function = std::bit_cast<Collective>(node.value);
    const auto child = [&](size_t index) { return expression(node.children[index]); };
    const char *team =
        std::array{"work_group", "sub_group", "sub_group_non_uniform"}[function.team];
    const std::string call =
        format(fmt::runtime(collectiveCalls[function.kind]), team, atomicNames.at(function.op),
               child(1), child(3), Collective::clusterSize);
    constexpr std::array forms{
        "if ({0}) {1} = {2};", "for (uint left = {0}; left > 0; --left) {1} = {2};",
        "for (uint key = {0}, done = 0; !done;) "
        "if (key == sub_group_broadcast_first(key)) {{ {1} = {2}; done = 1; }}"};
    return format(fmt::runtime(forms[function.form]), child(2), child(0), call);
  }

  std::string block(const Node &node, int depth) {
    std::string text = "{\n";
    for (const Node &child : node.children)
      text += format("{:{}}{}\n", "", 2 * depth + 2, statement(child, depth + 1));
    return format("{}{:{}}}}", text, "", 2 * depth);
  }

  std::string statement(const Node &node, int depth) {
    const auto child = [&](size_t index) { return expression(node.children[index]); };
    const auto body = [&](size_t index) { return block(node.children[index], depth); };
    const size_t count = node.children.size();
    switch (node.op) {
    case Op::Block: return block(node, depth);
    case Op::Declare: {
      const Variable &variable = program_.variables[node.value];
      if (variable.isUnion) return unionOf(variable, node);
      if (count == 0) return declaration(variable) + ";";
      const bool whole = node.children[0].type == variable.type;
      return format("{} = {};", declaration(variable),
                    whole ? child(0) : "{" + list(node.children) + "}");
    }
    case Op::Assign: return expression(node) + ";";
    case Op::VectorStore:
      return format("vstore{}({}, 0, {});", node.children[1].type.width, child(1), child(0));
    case Op::Atomic: {
      if (isFloat(node.children[1].type.scalar))
        return format("atomic_fetch_{}_explicit({}, {}, memory_order_relaxed);",
                      atomicNames.at(Op(node.value)), atomicObject(node.children[0]), child(1));
      const bool wide = bitsOf(node.children[1].type.scalar) == 64;
      if (wide)
        helpers_.insert("#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                        "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n");
      return format("{}{}_{}({}, {});", count > 2 ? child(2) + " = " : "", wide ? "atom" : "atomic",
                    atomicNames.at(Op(node.value)), child(0), child(1));
    }
    case Op::RetriedSum:
      return format(
          "{{ __auto_type cell = {}; uint more = {}, old = 0, seen; {} }}", child(0), child(1),
          std::array{
              "do { seen = old; } while ((old = atomic_cmpxchg(cell, seen, seen + more)) != seen);",
              "do { seen = atomic_or(cell, 0); } while (atomic_cmpxchg(cell, seen, seen + more) != "
              "seen);",
              "while (more) { seen = atomic_cmpxchg(cell, old, old + more); if (seen == old) "
              "break; old = seen; }"}[node.value]);
    case Op::Take: return take(node);
    case Op::Release:
      return format("atomic_store_explicit({}, 0, memory_order_release);",
                    atomicObject(node.children[0]));
    case Op::Collective: return collective(node);
    case Op::ImageWrite:
      return format("write_image{}({}, (int2)({}, {}), {});", suffixOf(node.children[3].type),
                    child(0), child(1), child(2), child(3));
    case Op::Unreached:
      return format(fmt::runtime(std::array{"printf(\"%u\", {});", "for (;;) ++{};",
                                            "__builtin_unreachable();"}[node.value]),
                    child(0));
    case Op::Ticket:
      return format("{{ uint t = atomic_inc({0}), rest = t * t; "
                    "if (t % 3 == 1) {{ atomic_add({0} + 1, t); rest -= t; }} "
                    "atomic_add({0} + 1, rest); }}",
                    child(0));
    case Op::Call:
      called_.insert(node.value);
      return format("{} = function{}({});", child(0), node.value,
                    list(std::span(node.children).subspan(1)));
    case Op::Barrier:
      return format("barrier(CLK_LOCAL_MEM_FENCE{});", node.value ? " | CLK_GLOBAL_MEM_FENCE" : "");
    case Op::If:
      return format("if ({}) {}{}", child(0), body(1),
                    node.children[2].children.empty() ? "" : " else " + body(2));
    case Op::For: return format("for (; {}; {}) {}", child(0), count > 2 ? child(2) : "", body(1));
    case Op::DoWhile: return format("do {} while ({});", body(1), child(0));
    case Op::Switch: {
      std::string text = format("switch ({}) {{\n", child(0));
      for (size_t i = 1; i < count; ++i)
        text += format("{:{}}{}\n", "", 2 * depth, statement(node.children[i], depth));
      return format("{}{:{}}}}", text, "", 2 * depth);
    }
    case Op::Case:
      return (node.value < 0 ? "default: " : format("case {}: ", node.value)) + body(0);
    case Op::Break: return "break;";
    case Op::Continue: return "continue;";
    case Op::Goto: return format("goto label{};", node.value);
    case Op::Label: return format("label{}:;", node.value);
    case Op::Return: return count ? format("return {};", child(0)) : "return;";
    default: throw std::logic_error("not a statement");
    }
  }

  std::string function(size_t index) {
    const Function &function = program_.functions[index];
    std::vector<std::string> parameters;
    parameters.reserve(function.parameters.size());
    for (const int id : function.parameters)
      parameters.push_back(declaration(program_.variables[id]));
    std::string head = format("{} function{}", nameOf(function.result), index);
    if (function.isNoInline) head.insert(0, "__attribute__((noinline)) ");
    if (&function == &program_.kernel()) {
      head = "kernel void run";
      if (program_.subGroupSize)
        head.insert(
            0, format("__attribute__((intel_reqd_sub_group_size({})))\n", program_.subGroupSize));
      if (program_.requiresGroupSize)
        head.insert(0, format("__attribute__((reqd_work_group_size({})))\n",
                              fmt::join(program_.launches[0].local, ", ")));
    }
    return format("\n{}({}) {}\n", head, fmt::join(parameters, ", "), block(function.body, 0));
  }

  const Program &program_;
  std::set<size_t> called_;
  std::set<std::string> helpers_;
};

} // namespace

std::string print(const Program &program) { return Printer(program).run(); }

std::string describe(const Program &program, const Launch &launch) {
  const auto sizes = [&](const Size3 &size) {
    return format("{}", fmt::join(std::span(size).first(program.dimensions), " "));
  };
  std::string text =
      format("global {}, local {}, offset {}", sizes(launch.global),
             launch.hasLocalSize ? sizes(launch.local) : "any", sizes(launch.offset));
  text += std::array{"", ", misaligned", ", in system memory"}[int(launch.placement)];
  for (const int id : program.kernel().parameters) {
    const Variable &variable = program.variables[id];
    if (variable.imageWidth) {
      text += format(", {} of {} is {}x{}", variable.name, nameOf(variable.type),
                     variable.imageWidth, variable.extent / variable.imageWidth);
    } else if (variable.aliasOf >= 0) {
      text += format(", {} is {}", variable.name, program.variables[variable.aliasOf].name);
    } else if (variable.type.isPointer) {
      text += format(", {}[{}]", variable.name, variable.extent);
    } else if (variable.type == intType) {
      int32_t number = 0;
      std::memcpy(&number, launch.arguments.at(id).data(), sizeof number);
      text += format(", {} = {}", variable.name, number);
    }
  }
  return text;
}

} // namespace differential
