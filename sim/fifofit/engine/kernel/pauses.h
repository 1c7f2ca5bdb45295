// Plays the stalls that a source or sink is given by cycle. See runs.Boundary.
#pragma once

#include "wire.h"

class Pauses {
 public:
  static constexpr int kWords = 3;  // of state, which stands still after the last pause

  Pauses(const EndSpec& spec, uint64_t* state) : spec_(spec), state_(state) {
    state_[kPassed] = !spec.pauses.empty() && !spec.pauses[0];
  }

  bool is_stalled() const { return state_[kPassed] % 2 && !state_[kHolds]; }

  // Ends a cycle, in which the end may have waited in vain. Returns whether the state changed.
  bool pass(bool has_waited) {
    if (state_[kPassed] == spec_.pauses.size()) return false;
    state_[kHolds] = has_waited && spec_.holds;
    state_[kPassed] += ++state_[kCycle] == uint64_t(spec_.pauses[state_[kPassed]]);
    return true;
  }

 private:
  enum { kCycle, kPassed, kHolds };

  const EndSpec& spec_;
  uint64_t* const state_;
};
