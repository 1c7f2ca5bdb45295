// Decides when a run has shown what it was asked to show. runs.py explains the terms.
#pragma once

#include <functional>

#include "leaps.h"
#include "recurrence.h"

class Runner {
 public:
  // `go_on` is asked now and then, and may end the run.
  Runner(Network& network, const LimitsSpec& limits, std::function<bool()> go_on)
      : net_(network),
        limits_(limits),
        go_on_(std::move(go_on)),
        by_parts_(limits.replay_steps),
        leaps_(network, limits.may_leap, [this](int64_t gap) { return next_look(gap); }) {
    if (limits.anchor >= 0) net_.anchor_at(net_.edges[limits.anchor]);
    for (const Node& node : net_.nodes) provable_ &= !(node.stepper && node.stepper->hidden);
    if (!provable_ || net_.anchor) spot_check_at_ = kNever;
  }

  // Returns why the run stopped.
  const char* run() {
    for (;;) {
      if (const char* stop = check_limits()) return stop;
      if (net_.now >= sample_at_) sample();
      const int64_t pause = net_.now + kSliceCycles, end = std::min(pause, next_limit(progress()));
      if (net_.now >= watch_from(progress())) {
        if (watch(end)) return "recurred";
      } else if (net_.now >= spot_check_at_) {
        if (spot_check(end)) return "recurred";
      } else {
        leaps_.run(pause);
      }
      if (net_.stopped) return "stopped";
      if (std::exchange(net_.interrupt, false))
        if (const char* stop = at_mark()) return stop;
      if (at_rest()) {
        net_.now = net_.last_move + 1;
        period_cycles = 1;
        period_words.assign(net_.edges.size(), 0);
        return "recurred";
      }
    }
  }

  int64_t latency() const {
    int64_t last = -1;
    for (int output : limits_.outputs) {
      if (net_.edges[output].first_cycle < 0) return -1;
      last = std::max(last, net_.edges[output].first_cycle + 1);
    }
    return last;
  }

  int64_t leapt_cycles() const { return leaps_.leapt_cycles; }

  int64_t period_cycles = 0;
  std::vector<int64_t> period_words;

 private:
  static constexpr int64_t kSliceCycles = 1 << 14;  // between looks at the limits

  static constexpr int64_t kSamples = 127;  // each may cut a leap short

  void sample() {
    for (Edge& edge : net_.edges) edge.sampled_words.push_back(edge.moved());
    sample_at_ = net_.now + (limits_.max_cycles / kSamples | 1);
  }

  // Clocks never rest, and may take long to come round. But what none of them changes is final.
  bool at_rest() const { return net_.at_rest() || still_steps_ > net_.every_clock_steps; }

  // The cycle after the last sign of life: a lap of the anchor or, without one, any word.
  int64_t progress() const {
    return 1 + (!net_.anchor                ? net_.last_move
                : net_.anchor->laps.empty() ? -1
                                            : net_.anchor->laps.back());
  }

  int64_t watch_from(int64_t since) const {
    return provable_ ? since + limits_.watch_cycles : kNever;
  }

  int64_t next_limit(int64_t since) const {
    return std::min({limits_.max_cycles, quiet_at(since), late_at(), sample_at_});
  }

  // A first frame that is late gets a little longer, as by how much it is late guides the search.
  int64_t late_at() const {
    const int64_t most = limits_.latency_cycles, found = latency();
    return found > most ? 0 : found < 0 && most < kNever ? most + most / 8 : kNever;
  }

  // See Leaps::Limit. Words that keep moving are signs of life only where there is no anchor.
  int64_t next_look(int64_t gap) const {
    const int64_t since = !net_.anchor && gap < limits_.quiet_cycles ? kNever : progress();
    return std::min({next_limit(since), watch_from(since), spot_check_at_});
  }

  int64_t quiet_at(int64_t since) const {
    if (net_.anchor)
      for (int output : limits_.outputs) {
        const Edge& edge = net_.edges[output];
        since = std::min(since, edge.laps.empty() ? 0 : edge.laps.back() + 1);
      }
    return since + limits_.quiet_cycles;
  }

  const char* check_limits() const {
    if (net_.now >= late_at()) return "late";
    if (net_.now >= limits_.max_cycles || !go_on_()) return "budget";
    return net_.now >= quiet_at(progress()) ? "quiet" : nullptr;
  }

  bool found(Snapshot& earlier) { return earlier.recurs(net_) && repeats_from(earlier); }

  bool repeats_from(const Snapshot& earlier) {
    period_words.clear();
    for (size_t i = 0; i < net_.edges.size(); ++i)
      period_words.push_back(net_.edges[i].moved() - earlier.moved[i]);
    // An output that moves has yet to end its first frame: go on, for the latency.
    for (int output : limits_.outputs)
      if (period_words[output] && net_.edges[output].first_cycle < 0) return false;
    period_cycles = net_.now - earlier.cycle;
    return true;
  }

  // Looks for recurrence in every cycle, by Brent's method, as a hung design ends no lap.
  bool watch(int64_t end) {
    const int64_t since = progress();
    if (watched_.cycle < since) {
      watched_.take(net_);
      watch_span_ = 64;
      still_steps_ = 0;
    }
    bool recurred = false;
    while (net_.now < end && !net_.interrupt && !at_rest() && progress() == since && !recurred) {
      net_.run(net_.now + 1);
      if (net_.every_clock_steps) still_steps_ = watched_.is_still(net_) ? still_steps_ + 1 : 0;
      // If the anchor moves, its laps will show the recurrence.
      recurred = found(watched_) && (!net_.anchor || !period_words[limits_.anchor]);
      if (net_.now - watched_.cycle >= watch_span_) {
        watched_.take(net_);
        watch_span_ *= 2;
        still_steps_ = 0;
      }
    }
    if (!recurred) period_cycles = 0;
    return recurred;
  }

  // Looks for a short period now and then, as words that move for ever leave no silence to watch.
  bool spot_check(int64_t end) {
    Snapshot start;
    start.take(net_);
    spot_check_at_ = 4 * net_.now;
    bool recurred = false;
    while (net_.now < end && !net_.interrupt && !net_.at_rest() && !recurred) {
      net_.run(net_.now + 1);
      recurred = found(start);
    }
    return recurred;
  }

  // A design has often settled early in its first lap, which then spares most of the second.
  const char* at_mark() {
    const int64_t words = net_.anchor->moved() % net_.anchor->spec->lap_words;
    if (!words) return end_of_lap();
    if (!provable_) return nullptr;
    if (found(within_lap_[words])) return "recurred";
    within_lap_[words].take(net_);
    return nullptr;
  }

  const char* end_of_lap() {
    const int64_t laps = net_.anchor->lap_count;
    if (provable_) {
      if (found(last_lap_) || found(older_lap_)) return "recurred";
      for (Snapshot& each : early_laps_)
        if (found(each)) return "recurred";
      if (by_parts_.proves(net_, older_lap_, laps) && repeats_from(by_parts_.start))
        return "recurred";
      last_lap_.take(net_);
      if (!(laps & (laps - 1))) older_lap_ = last_lap_;
      if (laps == 16 || laps == 256) early_laps_.push_back(last_lap_);
    }
    if (laps >= limits_.max_laps && latency() >= 0) return "budget";
    return net_.now >= limits_.patience_cycles ? guess() : nullptr;
  }

  // Where later events only ever wait for earlier ones, no lap outlasts the longest lap before it.
  // So laps within the target on every edge foretell the same for good, and laps that stay too
  // long on one edge are unlikely to mend. Neither is a proof.
  const char* guess() {
    bool on_time = true;
    for (const Edge& edge : net_.edges) {
      if (!edge.spec->lap_words) continue;
      const auto& laps = edge.laps;
      auto is_long = [&](size_t back) {
        return laps.end()[-back] - laps.end()[-back - 1] > limits_.lap_cycles;
      };
      if (edge.lap_count > limits_.settle_laps + 1 && is_long(1) && is_long(2)) return "late";
      on_time &= laps.size() > 1 && !is_long(1) && net_.now - 1 - laps.back() <= limits_.lap_cycles;
    }
    laps_on_time_ = on_time ? laps_on_time_ + 1 : 0;
    return laps_on_time_ >= limits_.settle_laps ? "steady" : nullptr;
  }

  Network& net_;
  const LimitsSpec& limits_;
  const std::function<bool()> go_on_;
  RecurrenceByParts by_parts_;
  Leaps leaps_;
  bool provable_ = true;
  Snapshot last_lap_, older_lap_, watched_;
  std::map<int64_t, Snapshot> within_lap_;  // by words into it
  std::vector<Snapshot> early_laps_;  // which show a long period as soon as it has passed once
  int64_t watch_span_ = 0, still_steps_ = 0, laps_on_time_ = 0, spot_check_at_ = 1 << 18;
  int64_t sample_at_ = net_.traced ? 0 : kNever;
};
