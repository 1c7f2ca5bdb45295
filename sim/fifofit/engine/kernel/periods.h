// Finds the period with which a run, or one node, has been repeating itself.
#pragma once

#include "program.h"

// Returns the period of the longest stretch that repeats at the end of `keys`, or zero.
// A key is a hash of what happened. One that collides costs only time.
inline size_t last_period(const Words& keys) {
  const auto back = keys.rbegin();
  std::vector<uint32_t> borders(keys.size());  // of each suffix: the longest that also starts it
  size_t period = 0;
  for (size_t i = 1, border = 0; i + 1 < keys.size(); ++i) {
    while (border && back[border] != back[i]) border = borders[border - 1];
    borders[i] = border += back[border] == back[i];
    if (2 * border > i) period = i + 1 - border;
  }
  return period;
}

// The bursts in which a node moved words. Within one, its inputs and its moving ports are the same.
class MoveLog {
 public:
  // For each cycle in which they may have changed.
  void note(int64_t cycle, uint64_t offer, uint64_t moved) {
    const uint64_t pins = moved ? offer * kMixer + moved : 0;
    if (pins == pins_) return;
    if (pins) add(cycle, pins);
    pins_ = pins;
    changed_ = cycle;
  }
  void clear() {
    keys_.clear();
    starts_.clear();
    pins_ = 0;
  }

  // In cycles, or zero. Silence has a period of one, and so has a long burst.
  int64_t period(int64_t now, int64_t since) const {
    if (starts_.empty() || 2 * (now - changed_) > now - since) return 1;
    const size_t bursts = last_period(keys_);
    return bursts ? starts_.back() - starts_.end()[-1 - bursts] : pins_ != 0;
  }

 private:
  static constexpr size_t kFirstRoom = 120;

  [[gnu::noinline, gnu::flatten]] void add(int64_t cycle, uint64_t pins) {
    if (!keys_.capacity()) {
      keys_.reserve(kFirstRoom);
      starts_.reserve(kFirstRoom);
    }
    const int64_t before = starts_.empty() ? cycle : starts_.back();
    keys_.push_back((pins * kMixer + cycle - before) * kMixer + cycle - changed_);
    starts_.push_back(cycle);
  }

  uint64_t pins_ = 0;
  int64_t changed_ = 0;
  Words keys_;
  std::vector<int64_t> starts_;
};

// Says how many steps to take before the next look for a period.
//
// A miss lengthens the wait, so looking takes an ever smaller share of a run. Finds that spare
// little may be hiding a longer period, so now and then it waits as long as they took together.
class Patience {
 public:
  static constexpr int64_t kFirstWait = 128;
  static constexpr int64_t kWidestWindow = 1 << 17;  // the steps before a look that are logged

  // After a look that found `period`, took `spent` steps more, and spared so many.
  int64_t next_wait(int64_t period, int64_t spent, int64_t spared) {
    const int64_t gain = spared / (wait + spent);
    wait = gain < kLeastGain ? wait * 3 / 2 : std::max(kFirstWait, 5 * period / 2);
    if (gain >= kAmpleGain) waited_ = long_wait_ = std::max(wait, 4 * kFirstWait);
    if (gain < kLeastGain || gain >= kAmpleGain || long_wait_ > kWidestWindow) return wait;
    if ((waited_ += wait) < long_wait_) return wait;
    return std::max(wait, std::exchange(long_wait_, 2 * long_wait_));
  }

  int64_t wait = kFirstWait;

 private:
  static constexpr int64_t kLeastGain = 2, kAmpleGain = 32;

  int64_t waited_ = 0, long_wait_ = 4 * kFirstWait;
};
