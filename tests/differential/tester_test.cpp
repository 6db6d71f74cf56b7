// The tester must be able to tell a bad program from a good one, or its verdicts mean nothing.

#include "collectives.h"
#include "interpreter.h"
#include "mutator.h"
#include "reducer.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace differential {
namespace {

const Node out = make(Op::Variable, Type{Scalar::UChar}.in(Space::Global).pointer(), {}, 0);
const Node id = cast(Scalar::Int, workItem(Query::GlobalId, 0));
const Node barrier = statement(Op::Barrier, {}, 1);

Node at(const Node &index) { return element(out, index, 4); }
Node store(const Node &index, const Node &value) {
  return assign({at(index), cast(Scalar::UChar, value)});
}

/// A kernel over four bytes, run by two groups of two work-items.
Program programOf(std::vector<Node> statements) {
  return {.variables = {{"out", out.type, 4}},
          .functions = {{.parameters = {0}, .body = statement(Op::Block, std::move(statements))}},
          .launches = {{.global = {4, 1, 1}, .local = {2, 1, 1}, .arguments = {{0, Bytes(4)}}}}};
}

std::string verdict(std::vector<Node> statements) try {
  Program program = programOf(std::move(statements));
  interpret(program);
  return "valid";
} catch (const Invalid &fault) {
  return fault.what();
}

TEST(Interpreter, ABarrierOrdersTheWorkItemsOfAGroup) {
  const Node odd = binary(Op::And, id, 1), partner = binary(Op::Xor, id, 1);
  Program program = programOf({store(id, binary(Op::Add, id, 10)), barrier,
                               when(binary(Op::Equal, odd, 0), {store(id, at(partner))})});
  EXPECT_EQ(interpret(program)[0][0], (Bytes{11, 11, 13, 13}));
}

TEST(Interpreter, RefusesRaces) {
  const Node partner = binary(Op::Xor, id, 1), stranger = binary(Op::Xor, id, 2);
  EXPECT_EQ(verdict({store(id, id), store(partner, id)}), "a race");
  EXPECT_EQ(verdict({store(id, at(partner))}), "a race");
  EXPECT_EQ(verdict({store(id, id), barrier, store(partner, id)}), "valid");
  EXPECT_EQ(verdict({store(id, id), statement(Op::Barrier), store(partner, id)}), "a race");
  EXPECT_EQ(verdict({store(id, id), barrier, store(stranger, id)}), "a race");
}

TEST(Interpreter, RefusesABarrierThatSomeOfAGroupMiss) {
  EXPECT_EQ(verdict({when(binary(Op::Less, id, 1), {barrier})}), "a divergent barrier");
  EXPECT_EQ(verdict({when(binary(Op::Less, id, 2), {barrier})}), "valid");
}

TEST(Interpreter, RefusesALockThatIsKept) {
  const Node lock = address(out, constant(intType, 0), 4);
  EXPECT_EQ(verdict({statement(Op::Take, {lock}), statement(Op::Release, {lock})}), "valid");
  EXPECT_EQ(verdict({statement(Op::Take, {lock}), barrier, statement(Op::Release, {lock})}),
            "a lock that is not released");
}

TEST(Interpreter, LeavesOutOfACollectiveThoseWhoTakeNoPart) {
  const std::vector<std::optional<Contribution>> team{{{5}}, {}, {{7}}, {{1}}};
  const auto results = [&](Collective::Team who, Collective::Kind kind) {
    return computeCollective({who, kind, Op::Add}, Scalar::Int, team);
  };
  using Numbers = std::vector<uint64_t>;
  EXPECT_EQ(results(Collective::PartOfSubGroup, Collective::Reduce), (Numbers{13, 0, 13, 13}));
  EXPECT_EQ(results(Collective::PartOfSubGroup, Collective::ExclusiveScan), (Numbers{0, 0, 5, 12}));
  EXPECT_THROW(results(Collective::SubGroup, Collective::Reduce), Invalid);
}

TEST(Interpreter, RefusesAnEndlessLoop) {
  EXPECT_EQ(verdict({statement(Op::For, {constant(intType, 1), Node{}})}), "too many steps");
}

TEST(Interpreter, GuardsOnlyWhatWouldBeUndefined) {
  const auto printed = [](const Node &value) {
    Program program = programOf({store(id, value)});
    interpret(program);
    return print(program);
  };
  EXPECT_EQ(printed(binary(Op::Add, id, INT32_MAX - 3)).find("as_uint"), std::string::npos);
  EXPECT_NE(printed(binary(Op::Add, id, INT32_MAX - 2)).find("as_uint"), std::string::npos);
  EXPECT_EQ(printed(binary(Op::Divide, id, 2)).find("divide_int"), std::string::npos);
  EXPECT_NE(printed(binary(Op::Divide, {id, id})).find("divide_int"), std::string::npos);
}

TEST(Generator, ProvokesEveryConstruct) {
  std::string sources;
  for (uint64_t seed = 1; seed <= 200; ++seed) sources += print(generate(seed).program);
  for (const char *construct : {"barrier(",
                                "switch (",
                                "goto ",
                                "continue;",
                                "do {",
                                "return;",
                                "function0(",
                                "vload",
                                "vstore",
                                "atomic_",
                                "atom_",
                                "Record ",
                                "may_alias",
                                "constant ",
                                "local any",
                                "double",
                                "float4",
                                "reqd_work_group_size",
                                "restrict",
                                "alias_",
                                "*restrict to",
                                "union {",
                                "generic ",
                                "half",
                                "volatile ",
                                "read_image",
                                "write_image",
                                "memory_order_release",
                                "work_group_",
                                "sub_group_non_uniform_",
                                "sub_group_shuffle",
                                "atomic_fetch_",
                                "stride",
                                "pitch",
                                "atomic_cmpxchg(cell",
                                "misaligned",
                                "in system memory"})
    EXPECT_NE(sources.find(construct), std::string::npos) << construct;
}

TEST(Mutator, ChangesIndicesGuardsHelpersAndLoops) {
  const Mutator mutator(R"(
    kernel void run(global float *y, global const float *x, int n) {
      int i = get_global_id(0);
      for (int j = 0; j < n; ++j) { y[i] += x[i * N + j]; }
    })",
                        "-D N=9", 1);
  std::string mutants;
  for (uint64_t seed = 1; seed <= 100; ++seed) {
    Random random(seed);
    mutants += mutator.mutate(random);
  }
  for (const char *change : {"uint i =", "x[(long)(", " ? (x + ", "; else ", "*restrict array",
                             "*restrict to", "goto ", "while (j < n)", "#pragma unroll"})
    EXPECT_NE(mutants.find(change), std::string::npos) << change;
}

TEST(Reducer, KeepsTheFailureAndLittleElse) {
  const auto fails = [](const differential::Test &test) {
    return print(test.program).find("continue;") != std::string::npos;
  };
  uint64_t seed = 1;
  while (!fails(generate(seed))) ++seed;
  const differential::Test reduced = reduce(generate(seed), fails, std::chrono::seconds(60));
  EXPECT_TRUE(fails(reduced));
  EXPECT_LE(std::ranges::count(print(reduced.program), '\n'), 15) << print(reduced.program);
}

} // namespace
} // namespace differential
