#include "runtime/job_pool.h"

#include "weft/support/affinity.h"
#include "weft/support/cgroup.h"
#include "weft/support/floating_point.h"
#include "weft/support/settings.h"
#include "weft/support/threads.h"

#include <deque>
#include <utility>

namespace weft {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// A program that has awaited so many jobs within that time is starting up. Background jobs would
/// slow it, through the caches and cores that they share, so they wait unless they are much missed.
constexpr size_t rushJobs = 3;
constexpr auto rushTime = 400ms;
constexpr std::chrono::nanoseconds muchMissed = 20ms;

unsigned usableProcessors(const AffinityMask &mask) {
  return std::min<uint64_t>({mask.processors().size(),
                             readCgroupLimits("/").processors.value_or(UINT_MAX),
                             settings::cpuThreads.value().value_or(UINT_MAX)});
}

class JobPool final : public Jobs {
public:
  JobPool() {
    const DefaultFloatingPoint floatingPoint; // Even paths raise its flags.
    mask_ = AffinityMask::ofProcess();
    limit_ = usableProcessors(mask_);
  }

  bool offer(const std::shared_ptr<Job> &job, Urgency urgency) override {
    const std::lock_guard lock(mutex_);
    queue(urgency).push_back(job);
    if (urgency != Urgency::Part) job->countedBy = this;
    if (urgency == Urgency::Awaited) *std::ranges::min_element(lastAwaited_) = Clock::now();
    if (threads_ < limit_ && threads_ - busy_ < queued() &&
        startThread("weft-jobs", [this] { serve(); }))
      ++threads_;
    if (threads_ == 0) queue(urgency).clear();
    offers_.notify(1);
    return threads_ > 0;
  }

  unsigned idle() override {
    const std::lock_guard lock(mutex_);
    return limit_ - std::clamp(busy_ + helpers_, 1U, limit_);
  }

  void countHelper(int change) override {
    const std::lock_guard lock(mutex_);
    helpers_ += change;
    if (change < 0 && queued()) offers_.notify(1);
  }

private:
  using Queue = std::deque<std::weak_ptr<Job>>;

  Queue &queue(Urgency urgency) { return queues_[size_t(urgency)]; }
  size_t queued() const { return queues_[0].size() + queues_[1].size() + queues_[2].size(); }

  static std::shared_ptr<Job> takeFirst(Queue &jobs) {
    while (!jobs.empty()) {
      std::shared_ptr<Job> job = jobs.front().lock();
      jobs.pop_front();
      if (job && !job->hasBegun()) return job;
    }
    return nullptr;
  }

  std::shared_ptr<Job> takeMostMissed(Queue &jobs) const {
    const bool isRush = std::ranges::min(lastAwaited_) + rushTime > Clock::now();
    std::erase_if(jobs, std::mem_fn(&std::weak_ptr<Job>::expired));
    std::shared_ptr<Job> most;
    const auto need = [&](const Job &job) {
      return std::pair(isRush ? 0 : job.runningWithout.load(), job.nanosecondsLost.load());
    };
    for (std::weak_ptr<Job> &entry : jobs)
      if (std::shared_ptr<Job> job = entry.lock(); !job || job->hasBegun())
        entry.reset();
      else if (!most || need(*job) > need(*most))
        most = std::move(job);
    return most && isRush && most->nanosecondsLost < uint64_t(muchMissed.count()) ? nullptr : most;
  }

  std::shared_ptr<Job> take() {
    const unsigned running = busy_ + helpers_;
    if (running >= limit_) return nullptr;
    const bool leavesOneIdle = running == 0 || running + 1 < limit_;
    // A whole job keeps a processor busy at less cost than a part does.
    std::shared_ptr<Job> job = takeFirst(queue(Urgency::Awaited));
    if (!job) job = takeFirst(queue(Urgency::Part));
    if (!job && leavesOneIdle) job = takeMostMissed(queue(Urgency::Background));
    return job;
  }

  [[noreturn]] void serve() {
    mask_.bindThisThread(); // The thread that has started this one may be pinned.
    std::unique_lock lock(mutex_);
    while (true) {
      const uint32_t seen = offers_.count();
      std::shared_ptr<Job> job = take();
      const bool hasJob = job != nullptr;
      busy_ += hasJob;
      const bool looksAgain = busy_ == 0 && !queue(Urgency::Background).empty();
      lock.unlock();
      hasJob ? std::exchange(job, nullptr)->run() : offers_.sleep(seen, looksAgain ? 10ms : 0ms);
      lock.lock();
      busy_ -= hasJob;
      if (hasJob && queued() > 1) offers_.notify(1);
    }
  }

  AffinityMask mask_;
  unsigned limit_ = 1;
  std::mutex mutex_;
  std::array<Queue, 3> queues_;
  unsigned threads_ = 0, busy_ = 0, helpers_ = 0;
  std::array<Clock::time_point, rushJobs> lastAwaited_{};
  EventCount offers_;
};

} // namespace

Jobs &jobPool() { return perProcess<JobPool>(); }

} // namespace weft
