// A log of the cycles in which words moved, and the period with which it ends.
#pragma once

#include <algorithm>

#include "program.h"

class MoveLog {
 public:
  // `sign` is a hash of what moved. One that collides costs only time.
  void add(int64_t cycle, uint64_t sign) {
    keys_.push_back(sign + (cycles_.empty() ? 0 : cycle - cycles_.back()));
    cycles_.push_back(cycle);
  }
  void clear() {
    keys_.clear();
    cycles_.clear();
  }

  // Returns the period of the longest stretch that repeats up to `now`, or zero. Silence has 1.
  int64_t period(int64_t now, int64_t since) {
    if (cycles_.empty() || 2 * (now - cycles_.back()) > now - since) return 1;
    std::reverse(keys_.begin(), keys_.end());
    borders_.assign(keys_.size(), 0);  // of each prefix: the longest that also ends it
    size_t moves = 0;
    for (size_t i = 1, border = 0; i + 1 < keys_.size(); ++i) {
      while (border && keys_[border] != keys_[i]) border = borders_[border - 1];
      borders_[i] = border += keys_[border] == keys_[i];
      if (2 * border > i) moves = i + 1 - border;
    }
    return cycles_.back() - cycles_.end()[-1 - moves];
  }

 private:
  Words keys_;
  std::vector<int64_t> cycles_;
  std::vector<uint32_t> borders_;
};
