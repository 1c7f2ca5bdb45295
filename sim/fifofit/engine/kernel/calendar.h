// What is due in each of the next cycles, as sets of ports.
#pragma once

#include "assembly.h"

class Calendar {
 public:
  // In one group of ports.
  struct Due {
    uint64_t nodes = 0, tokens = 0;
  };

  explicit Calendar(size_t groups) : groups_(groups), ring_(kHorizon * groups) {}

  // By group.
  Due* at(int64_t cycle) { return &ring_[slot(cycle) * groups_]; }
  const Due* at(int64_t cycle) const { return &ring_[slot(cycle) * groups_]; }

  // Like `at`, and the cycle will not be passed over.
  Due* book(int64_t cycle) {
    booked_ |= uint64_t{1} << slot(cycle);
    return at(cycle);
  }
  void close(int64_t cycle) { booked_ &= ~(uint64_t{1} << slot(cycle)); }

  bool is_empty() const { return !booked_; }
  bool is_booked(int64_t cycle) const { return booked_ >> slot(cycle) & 1; }
  int idle_cycles(int64_t now) const {
    return __builtin_ctzll(booked_ >> slot(now) | booked_ << slot(-now));
  }

  // Closes the first cycles for as long as all that was due in them has been called off.
  void prune(int64_t now) {
    while (!is_empty()) {
      const Due* const due = at(now += idle_cycles(now));
      if (std::any_of(due, due + groups_, [](auto& each) { return each.nodes | each.tokens; }))
        return;
      close(now);
    }
  }

  void clear() {
    for (; booked_; booked_ &= booked_ - 1)
      std::fill_n(at(__builtin_ctzll(booked_)), groups_, Due());
  }

 private:
  static size_t slot(int64_t cycle) { return cycle & (kHorizon - 1); }

  const size_t groups_;
  std::vector<Due> ring_;
  uint64_t booked_ = 0;
};
