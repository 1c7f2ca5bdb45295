// Passes over steady stretches of a run, such as the middle of a long frame, without stepping.
//
// Now and then it looks for a period in the handshakes, and records one. If each part is shown to
// do the same again for k periods, given that the others do, then so does the whole: nodes and ends
// only count on, and FIFOs only fill or drain. A run ends just as it would with every cycle
// stepped.
#pragma once

#include "network.h"
#include "trend.h"

class Leaps {
 public:
  Leaps(Network& network, bool is_allowed) : net_(network) {
    for (const Node& node : net_.nodes) is_allowed &= !(node.stepper && node.stepper->hidden);
    for (const Edge& edge : net_.edges) is_allowed &= edge.spec->tape.empty();
    look_at_ = is_allowed ? kFirstWait : kNever;
  }

  // Does what Network::run does.
  void run(int64_t end) {
    while (goes_on(end))
      if (net_.now < steady_until_) {
        const int64_t into_period = (net_.now - start_.cycle) % period_;
        const int64_t periods = (std::min(end, steady_until_) - net_.now) / period_;
        if (into_period || !periods)
          net_.run(std::min(end, net_.now + period_ - into_period));
        else
          leap(periods);
      } else if (net_.now >= look_at_ && end - net_.now >= 3 * window_ / 2) {
        look(end);
      } else {
        net_.run(net_.now < look_at_ ? std::min(end, look_at_) : end);
      }
  }

  int64_t leapt_cycles = 0;

 private:
  // Each look that finds little doubles the wait, so looking takes an ever smaller share of a run.
  static constexpr int64_t kFirstWait = 512, kWaitPerWindow = 8, kWidestWindow = 2048;
  static constexpr int64_t kFewestPeriods = 32, kLongLeapCycles = 4096;
  static constexpr int64_t kMultiples[] = {1, 12, 1, 16};

  struct Moment {
    int64_t cycle = 0;
    std::vector<Words> states;           // by node
    std::vector<int64_t> tokens, moved;  // by port, and by edge
    Words rest;                          // which must be the same after a period
  };

  bool goes_on(int64_t end) const { return net_.now < end && !net_.interrupt && !net_.at_rest(); }

  // Probes record cycles one by one.
  bool is_recording() const {
    for (const Node& node : net_.nodes)
      if (node.trace || node.activity) return true;
    for (const Edge& edge : net_.edges)
      if (edge.moved() < edge.spec->curve_words) return true;
    return false;
  }

  void look(int64_t end) {
    int64_t periods = 0;
    if (!is_recording() && (period_ = find_period(end))) periods = record_period();
    steady_until_ = periods ? net_.now + periods * period_ : 0;
    if (periods * period_ >= kLongLeapCycles) {
      wait_ = std::max(kFirstWait, window_);
    } else {
      ++misses_;
      wait_ *= 2;
      window_ = std::clamp(wait_ / kWaitPerWindow, window_, kWidestWindow);
    }
    look_at_ = std::max(net_.now, steady_until_) + wait_;
  }

  // Steps through a window, and returns the least period of its handshakes, or zero.
  int64_t find_period(int64_t end) {
    Words seen;
    std::vector<size_t> borders{0};  // of each prefix: the longest that also ends it
    while (int64_t(seen.size()) < window_) {
      net_.run(net_.now + 1);
      if (!goes_on(end)) return 0;
      uint64_t hash = 0;
      for (const Node& node : net_.nodes) hash = hash * 31 + (node.offer ^ node.answer << 8);
      size_t border = borders.back();
      while (border && seen[border] != hash) border = borders[border];
      borders.push_back(border + (!seen.empty() && seen[border] == hash));
      seen.push_back(hash);
    }
    const int64_t period = window_ - borders.back();
    if (2 * period > window_) return 0;
    // A small counter that goes round may not show in the handshakes, so multiples get their turn.
    const int64_t multiple = period * kMultiples[misses_ % std::size(kMultiples)];
    return 2 * multiple <= window_ ? multiple : period;
  }

  Moment moment() {
    net_.catch_up();
    Moment now{net_.now};
    net_.append_underway(now.rest);
    for (const Node& node : net_.nodes) {
      now.states.push_back(node.state());
      now.rest.insert(now.rest.end(), {node.offer, node.answer});
      for (const Words* more : {&node.more_inputs, &node.more_outputs})
        now.rest.insert(now.rest.end(), more->begin(), more->end());
    }
    for (const Port& port : net_.ports) now.tokens.push_back(port.tokens);
    for (const Edge& edge : net_.edges) now.moved.push_back(edge.moved());
    return now;
  }

  // Steps through one period, and returns how many more are sure to be like it.
  int64_t record_period() {
    start_ = moment();
    std::vector<bool> watched;
    for (Node& node : net_.nodes) {
      watched.push_back(node.watched);
      if (node.model) net_.trace(node);
    }
    fewest_.clear();
    for (Port& port : net_.ports) fewest_.push_back(std::exchange(port.fewest_tokens, port.tokens));
    net_.run(net_.now + period_);
    for (size_t i = 0; i < fewest_.size(); ++i) {
      std::swap(fewest_[i], net_.ports[i].fewest_tokens);
      net_.ports[i].fewest_tokens = std::min(net_.ports[i].fewest_tokens, fewest_[i]);
    }
    int64_t periods = 0;
    if (net_.now == start_.cycle + period_ && goes_on(kNever)) {
      end_ = moment();
      periods = end_.rest == start_.rest ? periods_alike() : 0;
    }
    for (Node& node : net_.nodes) {
      node.watched = watched[node.index];
      node.trace.reset();
    }
    return periods;
  }

  int64_t periods_alike() const {
    int64_t periods = kNever / 2 / period_;
    for (size_t i = 0; i < net_.ports.size(); ++i) {  // a port that ran out of tokens would wait
      const int64_t gain = end_.tokens[i] - start_.tokens[i];
      if (gain && fewest_[i] < 1) return 0;
      if (gain < 0) periods = std::min(periods, (fewest_[i] - 1) / -gain);
    }
    for (size_t i = 0; i < net_.edges.size(); ++i)  // the end of a lap is stepped, to be timed
      if (const int64_t words = end_.moved[i] - start_.moved[i])
        periods = std::min(periods, (net_.edges[i].counter->until_mark - 1) / words);
    for (const Node& node : net_.nodes) {
      const Words &from = start_.states[node.index], &to = end_.states[node.index];
      if (periods < kFewestPeriods) break;
      if (from == to) continue;
      if (!node.more_inputs.empty()) return 0;
      periods = std::min(periods, node.model ? Trend::periods(*node.model->logic, from, to,
                                                              *node.trace, net_.now, kFewestPeriods)
                                             : node.stepper->periods_alike(from, period_));
    }
    return periods < kFewestPeriods ? 0 : periods;
  }

  void leap(int64_t periods) {
    if (is_recording()) {
      steady_until_ = 0;
      return;
    }
    const int64_t cycles = periods * period_, done = (net_.now - start_.cycle) / period_ + periods;
    net_.catch_up();
    for (Node& node : net_.nodes) {
      const Words &from = start_.states[node.index], &to = end_.states[node.index];
      if (from == to) continue;
      Words state = from;
      for (size_t i = 0; i < state.size(); ++i) state[i] += done * (to[i] - from[i]);
      node.load(state);
    }
    for (size_t i = 0; i < net_.ports.size(); ++i) {
      Port& port = net_.ports[i];
      const int64_t gain = end_.tokens[i] - start_.tokens[i];
      port.tokens += periods * gain;
      port.fewest_tokens = std::min(port.fewest_tokens, fewest_[i] + (done - 1) * gain);
    }
    for (size_t i = 0; i < net_.edges.size(); ++i) {
      Edge& edge = net_.edges[i];
      edge.counter->until_mark -= periods * (end_.moved[i] - start_.moved[i]);
      if (edge.last_cycle >= net_.now - period_) edge.last_cycle += cycles;
    }
    if (net_.last_move >= net_.now - period_) net_.last_move += cycles;
    net_.pass(cycles);
    leapt_cycles += cycles;
  }

  Network& net_;
  int64_t look_at_, misses_ = 0, wait_ = kFirstWait, window_ = kFirstWait / kWaitPerWindow;
  // The period that was recorded, which repeats until `steady_until_`.
  int64_t period_ = 0, steady_until_ = 0;
  Moment start_, end_;
  std::vector<int64_t> fewest_;  // tokens, by port
};
