// Shows that a design cannot come to rest early, from the ways in which each part of it can rest.
// docs/stalls.md gives the argument.
#pragma once

#include <deque>

#include "reachable.h"

// The ways in which a part can stand still for ever, while what it is offered does not change.
struct Rests {
  // Explores the part. Throws Unexplorable.
  Rests(Subgraph& graph, const std::vector<EdgeSpec>& edges, Allowance& left)
      : width(graph.terminals.size()) {
    Reachable reached(graph, false);
    find_period(graph, reached, left);
    if (!is_in_step) return;
    unsigned wires = 0, wires_out = 0;
    for (int i = 0; i < width; ++i) {
      const Subgraph::Terminal& each = graph.terminals[i];
      wires |= (each.end < 0 && !edges[each.edge].capacity) << i;
      wires_out |= wires & !each.is_source << i;
    }
    unsteady = reached.withdrawn(wires_out);
    reached.for_choices(0, [&](unsigned willing) {
      reached.find_loops(willing, true, [&](const Reachable::Loop& loop) {
        unsteady |= wires & loop.ever_answered & ~loop.always_answered;
        steps.push_back({uint16_t(willing), uint16_t(loop.always_answered)});
        for (int i = 0; i < width; ++i) counts.push_back(reached.count(loop.first >> width, i));
      });
    });
    for (int i = 0; i < width; ++i) orders.push_back(period[i] ? in_order(i) : Order());
  }

  using Order = std::vector<uint32_t>;

  int64_t count(uint32_t rest, int terminal) const { return counts[rest * width + terminal]; }
  bool is_offered(uint32_t rest, int terminal) const { return steps[rest].offered >> terminal & 1; }
  bool answers(uint32_t rest, int terminal) const { return steps[rest].answered >> terminal & 1; }

  const int width;
  // Whenever it is in a state again, its counts have grown by a multiple of `period`, as they do
  // in a frame. So each rest stands for itself at every such multiple.
  bool is_in_step = true;
  Counts period{};
  unsigned unsteady = 0;  // wires on which it takes back a valid, or changes its answer at rest
  std::vector<Subgraph::Step> steps;
  std::vector<int32_t> counts;
  std::vector<Order> orders;  // by terminal: the rests, by its count within a period and its answer

 private:
  void find_period(const Subgraph& graph, Reachable& reached, Allowance& left) {
    int64_t units = 0;  // in a frame, and then in a period
    int pivot = 0;
    for (int i = 0; i < width; ++i) units = std::gcd(units, graph.terminals[i].words);
    for (int i = 0; i < width; ++i)
      if ((period[i] = units ? graph.terminals[i].words / units : 0)) pivot = i;
    const bool is_done = reached.explore(left, [&](uint32_t, const Counts& excess) {
      const int64_t times = units ? excess[pivot] / period[pivot] : 0;
      for (int i = 0; i < width; ++i) is_in_step &= excess[i] == times * period[i];
      units = std::gcd(units, times);
      return is_in_step;
    });
    if (is_in_step && !is_done) throw Unexplorable{"states"};
    for (int64_t& words : period) words *= units;
  }

  Order in_order(int terminal) const {
    Words keyed;
    for (uint32_t rest = 0; rest < steps.size(); ++rest)
      keyed.push_back(
          (count(rest, terminal) % period[terminal] * 2 + answers(rest, terminal)) << 32 | rest);
    std::sort(keyed.begin(), keyed.end());
    return Order(keyed.begin(), keyed.end());
  }
};

// Raises lower bounds on the words that each terminal has moved, if all the parts are at rest.
class RestBounds {
 public:
  explicit RestBounds(const std::vector<EdgeSpec>& edges) : edges_(edges), cuts_(edges.size()) {}

  void add(const std::vector<Subgraph::Terminal>& terminals, std::shared_ptr<const Rests> rests) {
    parts_.push_back({std::move(rests), sides_.size()});
    for (const Subgraph::Terminal& each : terminals) {
      if (each.end < 0) cuts_[each.edge][each.is_source] = sides_.size();
      sides_.push_back({each.edge, each.words, each.is_source, each.end >= 0, parts_.size() - 1});
    }
  }

  // Feeds ever more frames. Returns whether no rest comes before a frame has passed everywhere
  // and, with `drains`, whether none holds back a word of the frames that were fed.
  bool rule_out_hangs(bool drains, Allowance& left) {
    for (frames_ = 0; frames_ <= kMostFrames; ++frames_) {
      if (!settle(left)) return false;
      bool has_passed = true, wants_more = false;
      for (const Side& side : sides_) has_passed &= side.moved >= side.words;
      if (has_passed) return true;
      if (drains && !has_drained() && !RestBounds(*this).drains_with_no_more(left)) return false;
      for (const Side& side : sides_)
        wants_more |= side.is_port && side.is_source && side.words && is_through(side);
      if (!wants_more) return false;
    }
    return false;
  }

  // After a failure: whether a part may leave a word untaken, though its outputs have room.
  bool may_block(size_t part) const {
    const Part& own = parts_[part];
    bool refuses = false, is_blocked = false;
    for (size_t i = own.first; i < own.first + own.rests->width; ++i)
      if (sides_[i].words) {
        const bool is_granted = sides_[i].moved < granted(sides_[i]);
        (sides_[i].is_source ? refuses : is_blocked) |= is_granted == sides_[i].is_source;
      }
    return refuses && !is_blocked;
  }

 private:
  static constexpr int64_t kMostFrames = 4096;

  struct Part {
    std::shared_ptr<const Rests> rests;
    size_t first;  // of its sides
    bool is_due = false;
  };

  // A terminal. Its bounds are those of the first rest in its order that is not yet ruled out.
  struct Side {
    size_t edge;
    int64_t words;
    bool is_source, is_port;
    size_t part, place = 0;
    int64_t periods = 0;
    int64_t moved = 0, answered = 0;  // the second counts a word that it is ready to move
    int64_t supply = kNever;          // of a source: the most words that it can have offered
  };

  const Side& peer(const Side& side) const { return sides_[cuts_[side.edge][!side.is_source]]; }

  bool is_through(const Side& side) const { return side.moved >= frames_ * side.words; }

  bool has_drained() const {
    return std::all_of(sides_.begin(), sides_.end(), [&](const Side& side) {
      return !side.is_port || side.is_source || is_through(side);
    });
  }

  // Also rules out the rests that have seen something of a frame that is never fed. Such bounds
  // do not hold for more frames.
  bool drains_with_no_more(Allowance& left) {
    for (Side& side : sides_)
      if (side.is_port && side.is_source) side.supply = frames_ * side.words;
    for (size_t i = 0; i < parts_.size(); ++i) wake(i);
    for (; !due_.empty() && left.work > 0; due_.pop_front()) {
      parts_[due_.front()].is_due = false;
      limit_supplies(parts_[due_.front()], left);
    }
    return settle(left) && has_drained();
  }

  // Passes on the most that a part at rest can have written, with what it is supplied.
  void limit_supplies(const Part& part, Allowance& left) {
    const Rests& rests = *part.rests;
    const Side* const own = &sides_[part.first];
    Counts most{};
    for (uint32_t rest = 0; rest < rests.steps.size(); ++rest) {
      int64_t shift = kNever;
      for (int i = 0; i < rests.width; ++i) {
        if (own[i].supply == kNever || !own[i].words) continue;
        const int64_t spare = own[i].supply - rests.count(rest, i) - rests.is_offered(rest, i);
        shift = std::min(shift, spare / rests.period[i] - (spare % rests.period[i] < 0));
      }
      if (shift == kNever) return;
      for (int i = 0; i < rests.width; ++i) {
        const bool shows_next = !edges_[own[i].edge].capacity && rests.answers(rest, i);
        most[i] = std::max(most[i], rests.count(rest, i) + shift * rests.period[i] + shows_next);
      }
      left.work -= 16;
    }
    for (int i = 0; i < rests.width; ++i) {
      if (own[i].is_port || own[i].is_source) continue;
      Side& reader = sides_[cuts_[own[i].edge][1]];
      if (most[i] >= reader.supply) continue;
      reader.supply = most[i];
      wake(reader.part);
    }
  }

  // Returns the count below which a side at rest is sure to be offered a word, or room.
  int64_t granted(const Side& side) const {
    if (side.is_port) return side.is_source ? frames_ * side.words : kNever;
    const int64_t capacity = edges_[side.edge].capacity;
    return !capacity ? peer(side).answered : peer(side).moved + (side.is_source ? 0 : capacity);
  }

  bool settle(Allowance& left) {
    for (size_t i = 0; i < parts_.size(); ++i) wake(i);
    for (; !due_.empty(); due_.pop_front()) {
      Part& part = parts_[due_.front()];
      part.is_due = false;
      for (int i = 0; i < part.rests->width; ++i)
        if (raise(part, i, left)) {
          wake(due_.front());
          if (const Side& side = sides_[part.first + i]; !side.is_port) wake(peer(side).part);
        }
      if (left.work < 0) return false;
    }
    return true;
  }

  void wake(size_t part) {
    if (!std::exchange(parts_[part].is_due, true)) due_.push_back(part);
  }

  bool raise(const Part& part, int terminal, Allowance& left) {
    const Rests& rests = *part.rests;
    const Rests::Order& order = rests.orders[terminal];
    Side& side = sides_[part.first + terminal];
    const int64_t period = rests.period[terminal], before = side.moved + side.answered;
    const int64_t enough = (frames_ + 2) * side.words;  // for what no input holds back
    if (order.empty()) side.moved = side.answered = enough;
    while (!order.empty()) {
      const uint32_t rest = order[side.place];
      const int64_t shift = side.periods - rests.count(rest, terminal) / period;
      side.moved = rests.count(rest, terminal) + shift * period;
      side.answered = side.moved + rests.answers(rest, terminal);
      left.work -= 16;
      if (side.moved >= enough || is_possible(part, rest, shift)) break;
      if (++side.place == order.size()) side.place = 0, ++side.periods;
    }
    return side.moved + side.answered > before;
  }

  bool is_possible(const Part& part, uint32_t rest, int64_t shift) const {
    const Rests& rests = *part.rests;
    for (int i = 0; i < rests.width; ++i) {
      const Side& side = sides_[part.first + i];
      const int64_t moved = rests.count(rest, i) + shift * rests.period[i];
      if (moved < side.moved || moved + rests.is_offered(rest, i) > side.supply) return false;
      if (!rests.is_offered(rest, i) && moved < granted(side)) return false;
    }
    return true;
  }

  const std::vector<EdgeSpec>& edges_;
  std::vector<std::array<size_t, 2>> cuts_;  // by edge: the writer's side, and the reader's
  std::vector<Part> parts_;
  std::vector<Side> sides_;
  std::deque<size_t> due_;
  int64_t frames_ = 0;
};
