// Graphs that are captured from one stream.

#include "cuda_stand_in/api/driver.h"

#include <utility>

namespace weft::standin {

Result api::cuStreamBeginCapture(Handle stream, int mode) {
  Stream &source = *lookUp(&Objects::streams, stream);
  require(!source.captured && mode >= 0 && mode <= 2,
          "it captures already, or the mode is unknown");
  source.captured = std::make_shared<Graph>();
  return Success;
}

Result api::cuStreamEndCapture(Handle stream, Handle *graph) {
  Stream &source = *lookUp(&Objects::streams, stream);
  require(source.captured != nullptr, "the stream does not capture");
  pointee(graph) = add(currentCard().graphs, std::exchange(source.captured, nullptr));
  return Success;
}

Result api::cuGraphInstantiateWithFlags(Handle *executable, Handle graph,
                                        unsigned long long flags) {
  require(flags == 0, "the flags are unknown");
  pointee(executable) = add(currentCard().executableGraphs, lookUp(&Objects::graphs, graph));
  return Success;
}

Result api::cuGraphDestroy(Handle graph) {
  lookUp(&Objects::graphs, graph);
  currentCard().graphs.erase(graph);
  return Success;
}

Result api::cuGraphLaunch(Handle executable, Handle stream) {
  enqueue(stream, [graph = lookUp(&Objects::executableGraphs, executable)] {
    for (const auto &action : *graph) action();
  });
  return Success;
}

Result api::cuGraphExecDestroy(Handle executable) {
  lookUp(&Objects::executableGraphs, executable);
  currentCard().executableGraphs.erase(executable);
  return Success;
}

} // namespace weft::standin
