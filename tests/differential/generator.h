#pragma once

#include "nodes.h"
#include "random.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <optional>

namespace differential {

struct Test {
  Program program;
  std::vector<Arguments> expected; ///< For each launch.
};

/// What the programs may use.
enum class Dialect {
  Portable, ///< OpenCL C 1.2.
  Gpu,      ///< All that Weft has on every device, with sub-groups of 32.
  Cpu,      ///< Also other sub-group sizes, misaligned addresses and the host's own memory.
};

/// The test of a seed. Its program is valid, free of races and exact.
Test generate(uint64_t seed, Dialect dialect = Dialect::Cpu);

/// Writes programs that are nearly always valid. The interpreter has the last word, and `generate`
/// removes the statements that it refuses.
class Generator {
public:
  Generator(Random &random, Dialect dialect) : random_(random), dialect_(dialect) {}
  Program run();

private:
  using Nodes = std::vector<Node>;

  /// How work-items keep out of each other's way in an array.
  enum class Role {
    Plain,     ///< It is read-only, or all of it belongs to this work-item.
    Owned,     ///< A buffer in which `Layout` gives each work-item elements of its own.
    Exchanged, ///< Written like `Owned` between two barriers, and otherwise read by the group.
    Counters,  ///< Changed only by one atomic operation, `Symbol::atomic`.
  };

  /// A one-to-one map from work-items to elements.
  enum class Layout { Linear, Reversed, Shifted, Previous, Xor, Halved, Turned, Rows, Planes, One };

  struct Symbol {
    int id = 0;
    bool writable = false;
    bool uniform = false; ///< It holds the same for all the work-items of a group.
    int extent = 0;
    Role role = Role::Plain;
    Layout layout = Layout::Linear;
    int slots = 1; ///< The parameter of the layout.
    Op atomic = Op::Add;
    int root = -1; ///< The one variable or buffer that it leads into, if that is known.
  };

  /// Where a jump may go. Work-items may part ways only if no barrier follows before they meet.
  struct Exit {
    Op op;
    bool divergent;
    int label = 0;
  };

  /// The state of the function being written.
  struct Frame {
    std::vector<Symbol> scope;
    std::vector<Exit> exits;
    std::optional<Type> result;
    bool hasBarriers = false;
    bool divergent = false; ///< Some of the group may not get here, so no barrier may stand here.
    int exchanging = -1;    ///< The array that is being written.
    int id = 0, localId = 0, hash = 0;
    Nodes indices; ///< Small integers: ids, loop counters and sizes.
  };

  struct Callee {
    int function;
    std::vector<Symbol> arguments;
  };

  /// A place that only this work-item uses, provided that the guard holds.
  struct Place {
    Node node;
    std::optional<Node> guard;
  };

  struct Lock {
    Node word, counter, sum, redeemed;
  };

  // generate_kernel.cpp
  void chooseFeatures();
  void chooseTypes();
  void chooseLaunches();
  Size3 chooseLocalSize();
  void fill(Bytes &bytes, const Type &type);
  Symbol addArgument(const std::string &name, const Type &type, Symbol symbol);
  int addHidden(const std::string &name, const Type &type, int extent);
  Node addNumber(const std::string &name, const std::function<int(const Launch &)> &number);
  void addInputs();
  void addOutputs();
  void addGroupMemory(Nodes &out);
  std::pair<Symbol, Node> addStreams(Nodes &out);
  void chooseLayout(Symbol &symbol, int owners);
  Node linear(Query id, Query size, Scalar scalar);
  void beginFunction(Nodes &out);
  void endFunction(Nodes &out);
  Callee addFunction();

  // generate_expressions.cpp
  Type anyType();
  Type typeOf(const Symbol &symbol) const { return program_.variables[symbol.id].type; }
  Node use(int id) const { return make(Op::Variable, program_.variables[id].type, {}, id); }
  std::optional<Symbol> find(const std::function<bool(const Symbol &)> &suits);
  uint64_t randomBits(Scalar scalar);
  Node literal(const Type &type);
  Node swizzle(const Node &vector, int width);
  Node adapt(Node node, const Type &type);
  Node anyQuery(bool uniform);
  Node smallInteger(bool uniform);
  Node index(int extent, bool uniform, int depth);
  Place ownElement(const Symbol &symbol);
  Place elementOf(const Symbol &symbol, bool uniform, int depth);
  Node numberIn(Node place, bool uniform, int depth);
  Node read(const Type &type, bool uniform, int depth);
  Node operation(const Type &type, bool uniform, int depth);
  Node vectorSelect(const Type &type, bool uniform, int depth);
  Node expression(const Type &type, bool uniform, int depth);
  Node uniformAtRunTime();
  Node condition(bool uniform, int depth);

  // generate_statements.cpp
  Symbol addVariable(const std::string &prefix, const Type &type, Symbol symbol);
  Node declare(Nodes &out, const std::string &prefix, const Type &type, Nodes initial,
               Symbol symbol);
  Nodes initialValues(const Type &type);
  Node mix(Node value);
  void addDeclaration(Nodes &out);
  void addPointer(Nodes &out);
  void addStore(Nodes &out, const Symbol &symbol);
  void addAssignment(Nodes &out);
  void addReplacement(Nodes &out);
  void addAtomic(Nodes &out);
  void addCall(Nodes &out);
  Node barrier(Space space);
  void addExchange(Nodes &out);
  void addOwnUpdate(Nodes &out, const Symbol &symbol);
  void addCounterCheck(Nodes &out);

  // generate_memory.cpp
  void addRows(Nodes &out);
  void addRecurrence(Nodes &out);
  void addGuardedLoop(Nodes &out);
  void addColumnLoop(Nodes &out);
  void addPunning(Nodes &out);
  void addGenericPointer(Nodes &out);
  void addImages();
  void addImageAccess(Nodes &out);

  // generate_teamwork.cpp
  void addLock(Nodes &out);
  void addCriticalSection(Nodes &out);
  Collective chooseCollective();
  void addCollective(Nodes &out);
  void addRounds(Nodes &out);

  // generate_control.cpp
  Node block(bool divergent, const std::function<void(Nodes &)> &write);
  Node body(bool divergent);
  void addStatement(Nodes &out);
  void addIf(Nodes &out);
  void addSwitch(Nodes &out);
  void addLoop(Nodes &out);
  void addGridStrideLoop(Nodes &out);
  void addIrreducibleLoop(Nodes &out);
  void addStateMachine(Nodes &out);
  void addChains(Nodes &out);
  void addPadding(Nodes &out);
  void addLongSwitch(Nodes &out);
  void addJump(Nodes &out);
  void addUnreached(Nodes &out);
  Node storeResult();

  static constexpr int pointerExtent = 4; ///< The elements that a derived pointer may reach.

  Random &random_;
  Dialect dialect_;
  Program program_;
  Frame frame_;
  std::vector<Type> types_;
  std::vector<Callee> callees_;
  bool usesGroups_ = false, hasOffsets_ = false, hasEdges_ = false, hasLoneItems_ = false,
       usesRecord_ = false;
  bool keepsCalls_ = false; ///< Most functions are `noinline`, and they are called often.
  int maxItems_ = 1, maxGroupSize_ = 1, maxGroups_ = 1;
  int result_ = 0, same_ = 0, tickets_ = -1, row_ = -1;
  Node rowLength_;
  std::vector<int> images_;
  std::optional<Lock> lock_; ///< While it may be taken.
  int budget_ = 0, depth_ = 0, loopDepth_ = 0, labels_ = 0, paddings_ = 0;
};

} // namespace differential
