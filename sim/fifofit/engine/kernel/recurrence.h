// Shows that a run repeats for ever: as a whole, or node by node.
#pragma once

#include "network.h"

// One moment of a run, kept to see whether it comes again.
class Snapshot {
 public:
  void take(Network& network) {
    cycle = network.now;
    rows_.clear();
    states_.clear();
    for (const Node& node : network.nodes) {
      rows_.push_back(node.plain_row_at(cycle));
      states_.push_back(node.state(cycle));
    }
    fifos_.clear();
    network.append_fifos(fifos_);
    moved.clear();
    for (const Edge& edge : network.edges) moved.push_back(edge.moved());
  }

  bool has(const Node& node, int64_t now) const {
    if (node.stepper) return node.stepper->is_in(states_[node.index]);
    const uint64_t row = node.plain_row_at(now), earlier = rows_[node.index];
    return row && earlier ? row == earlier : node.state(now) == states_[node.index];
  }

  bool has_fifos(Network& network) {
    scratch_.clear();
    network.append_fifos(scratch_);
    return cycle >= 0 && scratch_ == fifos_;
  }

  // The node that differed last time is tried first.
  bool recurs(Network& network) {
    for (size_t tried = 0; tried < rows_.size(); ++tried) {
      if (!has(network.nodes[suspect_], network.now)) return false;
      if (++suspect_ == rows_.size()) suspect_ = 0;
    }
    return has_fifos(network);
  }

  // Whether all is as it was but for the clocks, which are the last node.
  bool is_still(Network& network) {
    for (const Edge& edge : network.edges)
      if (edge.moved() != moved[&edge - network.edges.data()]) return false;
    const auto is_same = [&](const Node& node) { return has(node, network.now); };
    return std::all_of(network.nodes.begin(), network.nodes.end() - 1, is_same) &&
           has_fifos(network);
  }

  int64_t cycle = -1;
  std::vector<int64_t> moved;

 private:
  Words rows_, fifos_, scratch_;
  std::vector<Words> states_;
  size_t suspect_ = 0;
};

// The pointers of a ring buffer come round only after many frames, and those of several buffers
// together after the product of those times. But if all else recurs after a period, and each such
// node answers that period's inputs in the same way for ever, then so does the whole design. That
// is shown for one node at a time, and takes the sum of the times.
class RecurrenceByParts {
 public:
  explicit RecurrenceByParts(int64_t steps) : steps_left_(steps) {}

  // To be called at the end of each lap, with the state at the last power of two of laps.
  // Returns whether the run repeats from `start`.
  bool proves(Network& network, Snapshot& older, int64_t laps) {
    if (steps_left_ <= 0 || laps <= kFirstLap) return false;
    if (end_lap_) return laps == end_lap_ && finish(network);
    // The likeliest period is the one after which the fewest nodes differ.
    std::vector<Node*> others;
    if (differing(network, older, others) && (!period_laps_ || others.size() < drifting_.size())) {
      drifting_ = others;
      period_laps_ = laps - (int64_t{1} << (63 - __builtin_clzll(laps - 1)));
    }
    if (period_laps_ && !(laps & (laps - 1))) {
      start.take(network);
      for (Node* node : drifting_) network.trace(*node);
      end_lap_ = laps + period_laps_;
    }
    return false;
  }

  Snapshot start;

 private:
  static constexpr int64_t kFirstLap = 4;

  // Returns whether all that differs is slices whose pins can be recorded.
  static bool differing(Network& network, Snapshot& earlier, std::vector<Node*>& found) {
    if (!earlier.has_fifos(network)) return false;
    for (Node& node : network.nodes) {
      if (earlier.has(node, network.now)) continue;
      if (!node.model) return false;
      found.push_back(&node);
    }
    return true;
  }

  bool finish(Network& network) {
    std::vector<Node*> others;
    bool holds = differing(network, start, others);
    for (auto node = others.begin(); holds && node != others.end(); ++node) {
      auto is_twin = [&](const Node* other) {
        return other->model == (*node)->model && *other->trace == *(*node)->trace &&
               other->state(network.now) == (*node)->state(network.now);
      };
      holds = (*node)->trace &&
              (std::any_of(others.begin(), node, is_twin) || replays(**node, network.now));
    }
    for (Node* node : drifting_) node->trace.reset();
    end_lap_ = period_laps_ = 0;
    return holds;
  }

  // Plays a node its recorded inputs until its state recurs, or it answers otherwise.
  bool replays(const Node& node, int64_t end_cycle) {
    const PinTrace& trace = *node.trace;
    std::vector<Words> earlier{node.state(end_cycle)};  // and after each power of two of periods
    const std::unique_ptr<Stepper> alone = node.stepper_from(earlier[0]);
    for (int64_t periods = 1; steps_left_ > 0; ++periods) {
      for (size_t i = 0; i < trace.size(); ++i) {
        std::copy_n(trace.inputs(i), trace.input_words, alone->in);
        for (int64_t left = trace.cycles(i, end_cycle); left--;) {
          --steps_left_;
          alone->eval();
          if (!are_same(alone->out.data(), trace.outputs(i), alone->out.size())) return false;
          if (!alone->commit(0)) break;
        }
      }
      for (const Words& each : earlier)
        if (alone->is_in(each)) return true;
      if (!(periods & (periods - 1))) earlier.push_back(alone->saved());
    }
    return false;
  }

  int64_t steps_left_, period_laps_ = 0, end_lap_ = 0;
  std::vector<Node*> drifting_;
};
