// What a run can record about an edge or a node, beyond its counts.
#pragma once

#include <algorithm>

#include "wire.h"

// The cycles in which words move, compressed as fifofit.Curve compresses them.
class CurveProbe {
 public:
  using Run = std::vector<int64_t>;  // start, length, stride, repeats

  void add(int64_t cycle) {
    if (length_ && cycle != start_ + length_) end_burst();
    if (!length_++) start_ = cycle;
  }
  const std::vector<Run>& finish() {
    if (length_) end_burst();
    return runs_;
  }

 private:
  void end_burst() {
    Run* last = runs_.empty() || runs_.back()[1] != length_ ? nullptr : &runs_.back();
    if (last && (*last)[3] == 1) (*last)[2] = start_ - (*last)[0];
    if (last && start_ == (*last)[0] + (*last)[2] * (*last)[3])
      ++(*last)[3];
    else
      runs_.push_back({start_, length_, length_, 1});
    length_ = 0;
  }
  std::vector<Run> runs_;
  int64_t start_ = 0, length_ = 0;
};

// The fewest and most words held at the end of a cycle, in buckets of time. When the buckets run
// out, neighbours merge.
class OccupancyProbe {
 public:
  static constexpr size_t kMostBuckets = 1024;

  void change(int64_t cycle, int words) {
    hold_until(cycle);
    held_ += words;
  }
  void hold_until(int64_t cycle) {
    while (since_ < cycle) {
      const size_t bucket = since_ >> shift;
      if (bucket == kMostBuckets) {
        merge();
        continue;
      }
      if (bucket == low.size()) {
        low.push_back(held_);
        high.push_back(held_);
      }
      low[bucket] = std::min(low[bucket], held_);
      high[bucket] = std::max(high[bucket], held_);
      since_ = std::min<int64_t>(cycle, (bucket + 1) << shift);
    }
  }

  int shift = 0;  // a bucket spans 2^shift cycles
  std::vector<int64_t> low, high;

 private:
  void merge() {
    for (size_t i = 0; i < kMostBuckets / 2; ++i) {
      low[i] = std::min(low[2 * i], low[2 * i + 1]);
      high[i] = std::max(high[2 * i], high[2 * i + 1]);
    }
    low.resize(kMostBuckets / 2);
    high.resize(kMostBuckets / 2);
    ++shift;
  }
  int64_t since_ = 0, held_ = 0;
};

// The cycles that a node spent in each way, in buckets of time that merge like those above.
class ActivityProbe {
 public:
  enum Kind { kBusy, kStarved, kBlocked };
  static constexpr size_t kMostBuckets = 256;

  void change(int64_t cycle, Kind kind) {
    if (kind == kind_) return;
    hold_until(cycle);
    kind_ = kind;
  }
  ActivityReply finish(int64_t cycle) {
    hold_until(cycle);
    return {int64_t{1} << shift_, cycles_[kBusy], cycles_[kStarved], cycles_[kBlocked]};
  }

 private:
  void hold_until(int64_t cycle) {
    while (since_ < cycle) {
      if (size_t(since_ >> shift_) == kMostBuckets) merge();
      const size_t bucket = since_ >> shift_;
      for (auto& each : cycles_) each.resize(bucket + 1);
      const int64_t end = std::min<int64_t>(cycle, (bucket + 1) << shift_);
      cycles_[kind_][bucket] += end - std::exchange(since_, end);
    }
  }
  void merge() {
    for (auto& each : cycles_) {
      for (size_t i = 0; i < kMostBuckets / 2; ++i) each[i] = each[2 * i] + each[2 * i + 1];
      each.resize(kMostBuckets / 2);
    }
    ++shift_;
  }

  std::vector<int64_t> cycles_[3];
  int64_t since_ = 0;
  int shift_ = 0;
  Kind kind_ = kStarved;
};

// A node's inputs and outputs from each cycle in which they changed.
struct PinChange {
  int64_t cycle;
  uint64_t inputs, outputs;
};
