#include "graph.h"

namespace weft::cuda {
namespace {

/// A stream of its own, since nobody may query one while it captures.
class Capture final : public driver::Stream {
public:
  Capture(Card &card, Transfers &transfers) : card_(card), transfers_(transfers) {
    call::cuStreamCreate(&stream_, streamNonBlocking);
  }
  Capture(const Capture &) = delete;
  ~Capture() override {
    if (isOpen_) call::cuStreamEndCapture.attempt(stream_, &graph_);
    if (graph_) card_.release(call::cuGraphDestroy, graph_);
    card_.release(call::cuStreamDestroy, stream_);
  }

  /// The graph lasts as long as this.
  CUgraph take(const std::function<void(driver::Stream &)> &work) {
    call::cuStreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_RELAXED);
    isOpen_ = true;
    work(*this);
    isOpen_ = false;
    call::cuStreamEndCapture(stream_, &graph_);
    return graph_;
  }

  void launch(const driver::PreparedLaunch &launch, std::span<const std::byte> arguments,
              driver::Address printfBuffer) override {
    queueLaunch(open_, launch, arguments, printfBuffer);
  }
  void copy(const driver::Copy &copy) override { transfers_.copy(open_, copy); }
  void fill(driver::Address start, size_t bytes, std::span<const std::byte> pattern) override {
    transfers_.fill(open_, start, bytes, pattern);
  }

private:
  Card &card_;
  Transfers &transfers_;
  const OpenStream open_ = [this] { return stream_; };
  CUstream stream_ = nullptr;
  CUgraph graph_ = nullptr;
  bool isOpen_ = false;
};

} // namespace

std::unique_ptr<Graph> Graph::capture(Card &card, Transfers &transfers,
                                      const std::function<void(driver::Stream &)> &work) try {
  const Card::Scope scope(card);
  auto graph = std::make_unique<Graph>(card);
  call::cuGraphInstantiateWithFlags(&graph->handle_, Capture(card, transfers).take(work), 0);
  return graph;
} catch (const Error &) {
  return nullptr;
}

Graph::~Graph() {
  if (handle_) card_.release(call::cuGraphExecDestroy, handle_);
}

} // namespace weft::cuda
