#pragma once

#include "transfers.h"

namespace weft::cuda {

/// A CUDA graph, ready to launch.
class Graph final : public driver::Graph {
public:
  /// Captures what `work` gives to a stream. CUDA spoils a capture if any thread waits for the
  /// whole card meanwhile, and the result is then null.
  static std::unique_ptr<Graph> capture(Card &card, Transfers &transfers,
                                        const std::function<void(driver::Stream &)> &work);

  explicit Graph(Card &card) : card_(card) {}
  Graph(const Graph &) = delete;
  ~Graph() override;

  CUgraphExec handle() const { return handle_; }

private:
  Card &card_;
  CUgraphExec handle_ = nullptr;
};

} // namespace weft::cuda
