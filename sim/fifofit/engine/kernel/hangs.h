// Explores a whole design under every stall, and looks for the ways in which it hangs.
#pragma once

#include "reachable.h"

// The span of some Counts, in echelon form with the terminals in a given order.
class Span {
 public:
  struct Row {
    int pivot;
    Counts counts;
  };

  explicit Span(std::vector<int> order) : order_(std::move(order)) {}

  // Returns whether the span grew.
  bool add(Counts counts) {
    for (int pivot : order_) {
      const auto row =
          std::find_if(rows.begin(), rows.end(), [&](Row& r) { return r.pivot == pivot; });
      if (row != rows.end()) {
        eliminate(counts, *row);
      } else if (counts[pivot]) {
        rows.push_back({pivot, counts});
        return true;
      }
    }
    return false;
  }

  // Returns a positive multiple of `counts`, less what in the span clears some first terminals.
  Counts reduced(Counts counts, unsigned terminals) const {
    for (int pivot : order_)
      for (const Row& row : rows)
        if (row.pivot == pivot && terminals >> pivot & 1) eliminate(counts, row);
    return counts;
  }

  // Returns the terminals whose counts can differ while those of some first terminals do not.
  unsigned loose(unsigned terminals) const {
    unsigned found = 0;
    for (const Row& row : rows)
      for (int i : order_) found |= (!(terminals >> row.pivot & 1) && row.counts[i]) << i;
    return found;
  }

  std::vector<Row> rows;

 private:
  void eliminate(Counts& counts, const Row& row) const {
    if (!counts[row.pivot]) return;
    const int64_t own = std::abs(row.counts[row.pivot]);
    const int64_t times = row.counts[row.pivot] < 0 ? -counts[row.pivot] : counts[row.pivot];
    int64_t common = 0;
    for (int i : order_)
      common = std::gcd(common, counts[i] = counts[i] * own - row.counts[i] * times);
    for (int i : order_)
      if (common && std::abs(counts[i] /= common) >> 31) throw Unexplorable{"states"};
  }

  std::vector<int> order_;
};

class HangSearch {
 public:
  HangSearch(Subgraph& graph, size_t ends)
      : graph_(graph), ends_(ends), reached_(graph, true), width_(reached_.width) {
    for (int i = 0; i < width_; ++i) {
      frame_[i] = graph.terminals[i].words;
      sources_ |= graph.terminals[i].is_source << i;
      live_ |= (frame_[i] > 0) << i;
    }
  }

  // Returns whether every state was visited. If so, only `suspects` can hang the design.
  bool run(bool drains, Allowance& left) {
    Span drift = span_with_first(sources_);  // of the counts with which one state can be reached
    drift.add(frame_);
    std::vector<uint32_t> leaks;
    const bool is_done = reached_.explore(left, [&](uint32_t number, const Counts& excess) {
      if (drift.add(excess) && leaks.empty() && drift.loose(sources_) && sources_ & live_)
        leaks = {number, reached_.arrival(reached_.move(number).next)};
      return true;
    });
    bool is_found = false;
    reached_.find_loops(reached_.all, false, [&](const Reachable::Loop& loop) {
      if (live_ & ~loop.moved && !std::exchange(is_found, true)) suspect(loop.from, false);
    });
    for (uint32_t number : leaks) suspect(number, true);
    if (drains)
      reached_.for_choices(reached_.all & ~sources_, [&](unsigned willing) {
        if (willing != reached_.all) find_early_rests(willing, drift);
      });
    return is_done;
  }

  std::vector<Suspect> suspects;

 private:
  Span span_with_first(unsigned terminals) const {
    std::vector<int> order(width_);
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(), [&](int i) { return terminals >> i & 1; });
    return Span(order);
  }

  // Looks for outputs that stay short when some sources have sent their last frame, and the others
  // are refused a word of theirs. The counts of a state are known but for the drift.
  void find_early_rests(unsigned willing, const Span& drift) {
    const unsigned done = sources_ & live_ & ~willing;
    Span span = span_with_first(done);
    for (const Span::Row& row : drift.rows) span.add(row.counts);
    const unsigned loose = span.loose(done);
    int found = 0;
    reached_.find_loops(willing, false, [&](const Reachable::Loop& loop) {
      if (loop.moved & sources_ || found == kMostEarlyRests) return;
      Counts counts{};
      for (int i = 0; i < width_; ++i) {
        const Subgraph::Terminal& each = graph_.terminals[i];
        counts[i] = reached_.count(loop.first >> width_, i);
        if (done >> i & 1 && each.has_state() &&
            reached_.state(loop.first >> width_)[each.at] % each.words)
          return;
      }
      counts = span.reduced(counts, done);
      bool is_short = false;
      for (int i = 0; i < width_; ++i) {
        const bool may_lag = loose >> i & 1 || counts[i] < 0;
        if (done >> i & 1 ? counts[i] : (sources_ & willing) >> i & 1 && !may_lag) return;
        is_short |= (live_ & ~sources_) >> i & 1 && may_lag;
      }
      if (!is_short) return;
      ++found;
      suspect(loop.first, true);
    });
  }

  // Adds the stalls that lead to a move. With `ends`, the sources stop after the frames begun.
  void suspect(uint32_t number, bool ends) {
    Suspect made{0, std::vector<std::vector<int64_t>>(ends_)};
    const std::vector<uint32_t> path = reached_.path_to(number);
    for (int i = 0; i < width_; ++i) {
      if (!(reached_.all >> i & 1)) continue;
      std::vector<int64_t>& pauses = made.pauses[graph_.terminals[i].end];
      int64_t moved = 0, begun = 1;
      for (size_t cycle = 0; cycle < path.size(); ++cycle) {
        const Subgraph::Step step = reached_.move(path[cycle]).step;
        if (step.offered >> i & 1) begun = moved + 1;
        moved += step.moved() >> i & 1;
        const bool is_stalled = !(path[cycle] >> i & 1);
        if (is_stalled != pauses.size() % 2) pauses.push_back(cycle);
      }
      if (pauses.size() % 2) pauses.push_back(path.size());
      if (ends && sources_ >> i & 1)
        made.frames = std::max(made.frames, (begun + frame_[i] - 1) / frame_[i]);
    }
    suspects.push_back(std::move(made));
  }

  static constexpr int kMostEarlyRests = 4;

  Subgraph& graph_;
  const size_t ends_;
  Reachable reached_;
  const int width_;
  Counts frame_{};
  unsigned sources_ = 0, live_ = 0;
};
