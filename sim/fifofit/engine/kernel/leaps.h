// Looks for steady stretches of a run, such as the middle of a frame or its lines, and leaps them.
#pragma once

#include <deque>
#include <functional>

#include "stretch.h"

class Leaps {
 public:
  // Returns the cycle at which the run must next be looked at. Its argument is the most cycles that
  // will pass from one moved word to the next, or kNever.
  using Limit = std::function<int64_t(int64_t)>;

  Leaps(Network& network, bool is_allowed, Limit limit) : net_(network), limit_(std::move(limit)) {
    for (const Node& node : net_.nodes) is_allowed &= !(node.stepper && node.stepper->hidden);
    if (is_allowed) wait(Patience::kFirstWait);
  }

  // Does what Network::run does, up to the limit, and stops at about `pause`.
  void run(int64_t pause) {
    while (net_.now < pause && goes_on()) {
      if (net_.now < steady_until_) {
        leap();
      } else if (net_.now >= look_at_) {
        look();
      } else if (net_.now < log_from_) {
        step_until(std::min(pause, log_from_));
      } else {
        if (!std::exchange(is_logging_, true)) net_.forget();
        net_.logs_moves = true;
        step_until(std::min(pause, look_at_));
        net_.logs_moves = false;
      }
    }
  }

  int64_t leapt_cycles = 0;

 private:
  static constexpr int64_t kMostLoggedMoves = 1 << 21, kShortestStride = 4;
  // A pointer or a small counter may need several periods of the handshakes to come round.
  static constexpr int64_t kStrides[] = {1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64};

  bool goes_on() const { return net_.now < limit_(kNever) && !net_.interrupt && !net_.at_rest(); }

  bool step_until(int64_t end) {
    while (net_.now < end && goes_on()) net_.run(std::min(end, limit_(kNever)));
    return goes_on();
  }

  // For RecurrenceByParts, which needs every cycle.
  bool is_traced() const {
    return std::any_of(net_.nodes.begin(), net_.nodes.end(), [](auto& n) { return bool(n.trace); });
  }

  void wait(int64_t cycles) {
    const int64_t widest = kMostLoggedMoves / net_.nodes.size();
    look_at_ = std::max(net_.now, steady_until_) + cycles;
    log_from_ = look_at_ - std::min({cycles, widest, Patience::kWidestWindow});
    is_logging_ = false;
  }

  void look() {
    const int64_t start = net_.now;
    std::vector<int64_t> periods;
    if (is_logging_ && !is_traced()) periods = find_islands(net_, log_from_);
    const int64_t longest = periods.empty() ? 0 : *std::max_element(periods.begin(), periods.end());
    steady_until_ = longest ? record(periods, longest) : 0;
    for (Stretch& each : stretches_) each.stop_recording();
    wait(patience_.next_wait(longest, net_.now - start,
                             std::max<int64_t>(steady_until_ - net_.now, 0)));
  }

  // Steps until each island has had a period that is sure to repeat. Returns for how long all do.
  int64_t record(const std::vector<int64_t>& periods, int64_t longest) {
    const int64_t start = net_.now;
    net_.forget();
    stretches_.clear();
    rhythms_.clear();
    std::multimap<int64_t, std::pair<Stretch*, const int64_t*>> ends;  // to be tried
    auto stride = [&](const Stretch& each) {
      return (kShortestStride + periods[each.island] - 1) / periods[each.island] *
             periods[each.island];
    };
    for (size_t island = 0; island < periods.size(); ++island) {
      Stretch& each = stretches_.emplace_back(net_, island);
      ends.insert({start + stride(each), {&each, kStrides}});
    }
    int64_t until = kNever;
    for (; !ends.empty(); ends.erase(ends.begin())) {
      auto [stretch, strides] = ends.begin()->second;
      if (!step_until(ends.begin()->first) || !stretch->keeps_pace(*strides)) return 0;
      const int64_t alike = stretch->close() ? periods_alike(*stretch, 3 * longest) : 0;
      if (alike > 0) {
        until = std::min(until, net_.now + alike * stretch->period);
        stretch->keep_rhythms(rhythms_);
        stretch->stop_recording();
      } else if (alike < 0 || ++strides == std::end(kStrides) ||
                 (*strides - 1) * stride(*stretch) > 2 * patience_.wait) {
        return 0;
      } else {
        ends.insert({start + *strides * stride(*stretch), {stretch, strides}});
      }
    }
    bool are_apart = periods.size() == 1 || step_until(start + kHorizon);
    for_ties(net_, [&](const Node& a, const Node& b) { are_apart &= a.island == b.island; });
    return are_apart ? crossings_last(until) : 0;
  }

  // Returns how many more periods are sure, if that is worth a leap. Else it returns zero, or less
  // where a longer period would do no better.
  int64_t periods_alike(Stretch& stretch, int64_t least_cycles) {
    const int64_t ops = stretch.stepping_ops(), cost = stretch.trend_ops() / ops;  // in periods
    const int64_t wanted = std::max(2 + 2 * cost, least_cycles / stretch.period);
    const int64_t most = stretch.periods_outside_nodes();
    // Following trends may take half the time that stepping all of the run would have.
    if (followed_cycles_ + cost * stretch.period > net_.now / 2) return -1;
    if (most < wanted) return most ? -1 : 0;
    const int64_t periods = stretch.periods_of_nodes(most, wanted, suspect_);
    followed_cycles_ += std::exchange(stretch.spent_ops, 0) / ops;
    return periods < wanted ? 0 : periods;
  }

  // Returns until when, up to `end`, no FIFO between islands runs empty or full.
  int64_t crossings_last(int64_t end) const {
    // A short run would spend more on looking far ahead than on all its steps.
    const int64_t ahead = std::clamp(8 * net_.now, kShortestCrossing, kLongestCrossing);
    if (!rhythms_.empty()) end = std::min(end, net_.now + ahead);
    int64_t fewest = 0;
    for (const auto& [port, own] : rhythms_)
      end = own.keeps_token_until(*port, rhythms_.at(port->peer), net_.now, end, fewest);
    return end;
  }

  // Takes each island alone as far as the limit allows.
  void leap() {
    int64_t gap = kNever;
    for (const Stretch& each : stretches_)
      if (each.moves_words()) gap = std::min(gap, each.period);
    const int64_t start = net_.now, end = std::min(steady_until_, limit_(gap));
    if (is_traced()) return void(step_until(steady_until_));
    std::map<Port*, int64_t> tokens;
    for (const auto& [port, own] : rhythms_) {
      const Rhythm& peer = rhythms_.at(port->peer);
      own.keeps_token_until(*port, peer, start, end, port->fewest_tokens);
      tokens[port] = own.tokens_at(*port, peer, start, end);
    }
    for (const auto& each : tokens) each.first->tokens += kNever / 2;  // on loan
    const Network::Underway before = net_.suspend();
    Network::Underway after;
    int64_t last_move = net_.last_move, leapt = kNever;
    for (Stretch& each : stretches_) {
      Network::Underway own;
      for (const auto& token : before)
        if (token.first->peer->node->island == each.island) own.push_back(token);
      net_.now = start;
      net_.resume(own, each.island);
      leapt = std::min(leapt, each.pass_to(end));
      for (const auto& token : net_.suspend()) after.push_back(token);
      last_move = std::max(last_move, net_.last_move);
    }
    for (const auto& [port, count] : tokens) port->tokens = count;
    net_.last_move = last_move;
    net_.resume(after, Network::kEveryIsland);
    leapt_cycles += leapt;
  }

  // Each burst that crosses is looked at, so this bounds the time between looks at the limits.
  static constexpr int64_t kShortestCrossing = 1 << 16, kLongestCrossing = 1 << 24;

  Network& net_;
  const Limit limit_;
  Patience patience_;
  int64_t look_at_ = kNever, log_from_ = kNever, steady_until_ = 0;
  bool is_logging_ = false;
  int64_t followed_cycles_ = 0;  // that could have been stepped in the time spent on trends
  size_t suspect_ = 0;           // the node that last allowed too few periods
  std::deque<Stretch> stretches_;
  std::map<Port*, Rhythm> rhythms_;  // at each end of the FIFOs between islands
};
