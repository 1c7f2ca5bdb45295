// Looks for steady stretches of a run, such as the middle of a frame or its lines, and leaps them.
#pragma once

#include <functional>
#include <optional>

#include "stretch.h"

class Leaps {
 public:
  // Returns the cycle at which the run must next be looked at. Its argument is the most cycles that
  // will pass from one moved word to the next, or kNever.
  using Limit = std::function<int64_t(int64_t)>;

  Leaps(Network& network, bool is_allowed, Limit limit) : net_(network), limit_(std::move(limit)) {
    for (const Node& node : net_.nodes) is_allowed &= !(node.stepper && node.stepper->hidden);
    if (is_allowed) wait(kFirstWait);
  }

  // Does what Network::run does, up to the limit, and stops at about `pause`.
  void run(int64_t pause) {
    while (net_.now < pause && goes_on()) {
      if (net_.now < steady_until_) {
        const int64_t period = stretch_->period, into_period = stretch_->into_period();
        const int64_t end = limit_(stretch_->moves_words() ? period : kNever);
        const int64_t periods = (std::min(end, steady_until_) - net_.now) / period;
        if (into_period || !periods || is_traced()) {
          step_until(net_.now + period - into_period);
        } else {
          stretch_->leap(periods);
          leapt_cycles += periods * period;
        }
      } else if (net_.now >= look_at_) {
        look();
      } else {
        net_.logs_moves = net_.now >= log_from_;
        step_until(std::min(pause, net_.logs_moves ? look_at_ : log_from_));
        net_.logs_moves = false;
      }
    }
  }

  int64_t leapt_cycles = 0;

 private:
  static constexpr int64_t kFirstWait = 128, kWidestWindow = 1 << 17;
  static constexpr int64_t kShortestStride = 4,
                           kStrides[] = {1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32, 64};

  bool goes_on() const { return net_.now < limit_(kNever) && !net_.interrupt && !net_.at_rest(); }

  bool step_until(int64_t end) {
    while (net_.now < end && goes_on()) net_.run(std::min(end, limit_(kNever)));
    return goes_on();
  }

  // For RecurrenceByParts, which needs every cycle.
  bool is_traced() const {
    return std::any_of(net_.nodes.begin(), net_.nodes.end(), [](auto& n) { return bool(n.trace); });
  }

  // A miss lengthens the wait, so looking takes an ever smaller share of a run. Short leaps would
  // hide a long period, so now and then it waits a quarter as long as all those waits together.
  void look() {
    const int64_t period = is_traced() ? 0 : net_.moves.period(net_.now, log_from_);
    const int64_t started = net_.now, periods = period ? record(period) : 0;
    steady_until_ = periods ? net_.now + periods * stretch_->period : 0;
    const bool has_paid = steady_until_ - net_.now > 2 * (wait_ + net_.now - started);
    wait_ = has_paid ? std::max(kFirstWait, 5 * period / 2) : wait_ * 3 / 2;
    waited_ += wait_;
    if (waited_ < 4 * patient_wait_ || patient_wait_ > kWidestWindow) return wait(wait_);
    wait(std::max(wait_, patient_wait_));
    patient_wait_ *= 2;
  }

  void wait(int64_t cycles) {
    look_at_ = std::max(net_.now, steady_until_) + cycles;
    log_from_ = look_at_ - std::min(cycles, kWidestWindow);
    net_.moves.clear();
  }

  // Steps through the period of the handshakes, or as many as a pointer or a small counter needs to
  // come round. Returns how many more such stretches are sure to follow.
  int64_t record(int64_t period) {
    const int64_t stride = (kShortestStride + period - 1) / period * period, start = net_.now;
    Stretch& stretch = stretch_.emplace(net_);
    int64_t periods = 0;
    for (const int64_t strides : kStrides) {
      if (periods || (strides - 1) * stride > 2 * wait_ || !step_until(start + strides * stride))
        break;
      if (!stretch.close()) continue;
      // Following trends may take half the time that stepping all of the run would have.
      const int64_t ops = stretch.stepping_ops(), wanted = 2 + 2 * stretch.trend_ops() / ops;
      const int64_t most = stretch.periods_outside_nodes();
      if (most < wanted || followed_cycles_ + (wanted - 2) * stretch.period / 2 > net_.now / 2)
        break;
      if ((periods = stretch.periods_of_nodes(most, wanted, suspect_)) < wanted) periods = 0;
      followed_cycles_ += std::exchange(stretch.spent_ops, 0) / ops;
    }
    stretch.stop_recording();
    return periods;
  }

  Network& net_;
  const Limit limit_;
  int64_t look_at_ = kNever, log_from_ = kNever;
  int64_t wait_ = kFirstWait, waited_ = 0, patient_wait_ = 8 * kFirstWait;
  int64_t followed_cycles_ = 0;  // that could have been stepped in the time spent on trends
  size_t suspect_ = 0;           // the node that last allowed too few periods
  std::optional<Stretch> stretch_;
  int64_t steady_until_ = 0;
};
