// A steady stretch of one island: a period of it is recorded, and the rest is then leapt over.
//
// If each node is shown to do the same again for k periods, given that the others do, then so do
// they all: nodes and ends only count on, and FIFOs only fill or drain. A run ends just as it would
// with every cycle stepped.
#pragma once

#include <map>

#include "islands.h"

class Stretch {
 public:
  // Starts to record. The caller steps the network, and calls `close` where a period may end.
  Stretch(Network& network, int island) : island(island), net_(network) {
    for (Node& node : net_.nodes)
      if (node.island == island) nodes_.push_back(&node);
    for (Port& port : net_.ports)
      if (port.node->island == island && port.peer)
        (port.peer->node->island == island ? inner_ : outer_).push_back(&port);
    for (Edge& edge : net_.edges)
      if (edge.counter->node->island == island) edges_.push_back(&edge);
    start_ = moment();
    for (Node* node : nodes_) {
      watched_.push_back(node->watched);
      if (node->ports && !node->is_left_out()) net_.trace(*node);
      if (node->activity) node->activity->log.start();
    }
    for (Edge* edge : edges_) {
      edge->curve.log.start();
      edge->occupancy.log.start();
    }
  }

  // Takes the present for the period's end. Returns whether all is as it was at the start, but for
  // what may count on.
  bool close() {
    period = net_.now - start_.cycle;
    for (size_t i = 0; i < inner_.size(); ++i)  // spares copying a long queue
      if (!inner_[i]->edge->queued.empty() && inner_[i]->tokens != start_.tokens[i]) return false;
    end_ = moment();
    fewest_.clear();
    for (const Port* port : inner_) fewest_.push_back(port->fewest_tokens);
    for (const Node* node : nodes_)
      if (node->trace)
        last_move_ = std::max(last_move_, node->trace->last_move(node->port_mask, net_.now));
    return end_.rest == start_.rest;
  }

  // Returns whether words have moved as they did until the first call, so many times over.
  bool keeps_pace(int64_t times) {
    for (size_t i = 0; i < edges_.size(); ++i) {
      const int64_t moved = edges_[i]->moved() - start_.moved[i];
      if (i == first_words_.size()) first_words_.push_back(moved);
      if (moved != times * first_words_[i]) return false;
    }
    return true;
  }

  // Returns how many more periods the FIFOs and the ends allow.
  int64_t periods_outside_nodes() const {
    int64_t periods = end_.marks == start_.marks ? kNever / 2 / period : 0;
    for (size_t i = 0; i < inner_.size(); ++i) {  // a port that ran out of tokens would wait
      const int64_t gain = end_.tokens[i] - start_.tokens[i];
      if (gain && fewest_[i] < 1) return 0;
      if (gain < 0) periods = std::min(periods, (fewest_[i] - 1) / -gain);
    }
    for (size_t i = 0; i < edges_.size(); ++i)  // the end of a lap is stepped, to be timed
      if (words(i)) periods = std::min(periods, (edges_[i]->counter->until_mark - 1) / words(i));
    for (size_t i = 0; i < nodes_.size(); ++i)
      if (const Node& end = *nodes_[i]; !end.model && has_changed(i)) {
        const int64_t moved = end.ports ? end.ports->moved() - end.moved_before : 0;
        periods = std::min(periods, end.stepper->periods_alike(start_.states[i], period, moved));
      }
    return periods;
  }

  // These two estimate the cost of a cycle, in operations of a slice.
  int64_t stepping_ops() const {
    int64_t ops = 0;
    for (size_t i = 0; i < edges_.size(); ++i) ops += kCycleOps * words(i);
    for (const Node* node : nodes_)
      if (node->model) ops += node->untabled_steps * node->model->logic->ops();
    return kCycleOps + ops / period;
  }
  int64_t trend_ops() const {
    int64_t ops = 0;
    for (size_t i = 0; i < nodes_.size(); ++i) ops += trend_ops(i);
    return ops;
  }

  // Returns how many more periods the nodes are sure to repeat, or less than `wanted`. It starts
  // at the node `suspect`, and leaves that at the one that falls short.
  int64_t periods_of_nodes(int64_t most, int64_t wanted, size_t& suspect) {
    for (size_t tried = 0; tried < nodes_.size(); ++tried, ++suspect) {
      const size_t i = suspect % nodes_.size();
      if (const int64_t sure = folded_periods(i);
          sure >= 0 && (most = std::min(most, sure)) < wanted)
        break;
      if (!trend_ops(i)) continue;
      Trend trend(*nodes_[i]->model->logic, start_.states[i], end_.states[i], most);
      const PinTrace& pins = *nodes_[i]->trace;
      for (size_t change = 0; change < pins.size(); ++change)
        for (int64_t left = pins.cycles(change, net_.now); left-- && trend.until >= wanted;) {
          trend.eval(pins.inputs(change), pins.input_words);
          if (!trend.commit()) break;
        }
      spent_ops += (trend.steps + 2) * trend_ops(i);
      if ((most = trend.periods(end_.states[i])) < wanted) break;
    }
    return most;
  }

  // At the end of the period, once it is known to repeat.
  void keep_rhythms(std::map<Port*, Rhythm>& rhythms) const {
    for (Port* port : outer_) rhythms.try_emplace(port, *port, start_.cycle, end_.cycle);
  }

  void stop_recording() {
    for (size_t i = 0; i < watched_.size(); ++i) {
      nodes_[i]->watched = watched_[i];
      nodes_[i]->trace.reset();
      if (nodes_[i]->activity) nodes_[i]->activity->log.stop();
    }
    watched_.clear();
    for (Edge* edge : edges_) {
      edge->curve.log.stop();
      edge->occupancy.log.stop();
    }
  }

  bool moves_words() const { return last_move_ >= 0; }

  // Takes the island to cycle `end`, and returns the cycles leapt. No other may be awake.
  int64_t pass_to(int64_t end) {
    step_to(std::min(end, net_.now + (period - (net_.now - start_.cycle) % period) % period));
    const int64_t periods = (end - net_.now) / period;
    if (periods) leap(periods);
    step_to(end);
    return periods * period;
  }

  const int island;
  int64_t period = 0, spent_ops = 0;

 private:
  static constexpr int64_t kCycleOps = 10;  // about the cost of an idle cycle, and of a word

  struct Moment {
    int64_t cycle = 0;
    std::vector<Words> states;          // by node
    std::vector<int64_t> tokens;        // by inner port
    std::vector<int64_t> moved, marks;  // by edge
    Words rest;                         // which must be the same after a period
  };

  Moment moment() {
    Moment now{net_.now};
    for (const auto& [port, ahead] : net_.underway())
      if (port->node->island == island && port->peer->node->island == island)
        now.rest.push_back((port - net_.ports.data()) * kHorizon + ahead);
    for (const Node* node : nodes_) {
      now.states.push_back(node->state(net_.now));
      now.rest.insert(now.rest.end(), {node->offer, node->answer});
      for (const Words* more : {&node->more_inputs, &node->more_outputs})
        now.rest.insert(now.rest.end(), more->begin(), more->end());
    }
    for (const Port* port : inner_) {
      now.tokens.push_back(port->tokens);
      const auto& queued = port->edge->queued;
      if (port == port->edge->writer) now.rest.insert(now.rest.end(), queued.begin(), queued.end());
    }
    for (const Edge* edge : edges_) {
      now.moved.push_back(edge->moved());
      now.marks.push_back(edge->counter->next_mark);
    }
    return now;
  }

  bool has_changed(size_t node) const { return start_.states[node] != end_.states[node]; }
  int64_t words(size_t edge) const { return end_.moved[edge] - start_.moved[edge]; }
  int64_t trend_ops(size_t node) const {
    const Model* const model = nodes_[node]->model;
    const bool is_needed = model && has_changed(node) && folded_periods(node) < 0;
    return is_needed ? model->logic->ops() + 6 * kCycleOps : 0;
  }

  // A sheet's steps have been shown to hold in all its leaves. Less than zero where that is no
  // help.
  int64_t folded_periods(size_t node) const {
    const Place& place = nodes_[node]->place;
    if (!nodes_[node]->cells || !place.sheet || place.highest_leaf == kNever) return -1;
    return place.sheet->fold.repeats(start_.states[node], end_.states[node], place.highest_leaf);
  }

  void step_to(int64_t end) {
    net_.run(end);
    net_.now = end;
  }

  void leap(int64_t periods) {
    const int64_t cycles = periods * period, first = (net_.now - start_.cycle) / period;
    const Periods times{start_.cycle, period, first, first + periods};
    const Network::Underway underway = net_.suspend();
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i]->activity) nodes_[i]->activity->repeat(times);
      if (!has_changed(i)) continue;
      Words state = start_.states[i];
      for (size_t k = 0; k < state.size(); ++k)
        state[k] += times.end * (end_.states[i][k] - state[k]);
      nodes_[i]->load(state);
    }
    for (size_t i = 0; i < inner_.size(); ++i) {
      Port& port = *inner_[i];
      const int64_t gain = end_.tokens[i] - start_.tokens[i];
      port.tokens += periods * gain;
      port.fewest_tokens = std::min(port.fewest_tokens, fewest_[i] + (times.end - 1) * gain);
    }
    for (size_t i = 0; i < edges_.size(); ++i) {
      Edge& edge = *edges_[i];
      edge.counter->until_mark -= periods * words(i);
      if (net_.traced && edge.last_cycle >= net_.now - period) edge.last_cycle += cycles;
      edge.curve.repeat(times);
      edge.occupancy.repeat(times);
      edge.repeat_tape(words(i), periods);
    }
    if (moves_words()) net_.last_move = last_move_ + (times.end - 1) * period;
    net_.now += cycles;
    net_.resume(underway, island);
  }

  Network& net_;
  std::vector<Node*> nodes_;
  std::vector<Port*> inner_, outer_;  // of FIFOs, whose other end is on the island or is not
  std::vector<Edge*> edges_;          // whose words are counted on the island
  Moment start_, end_;
  std::vector<int64_t> first_words_;  // by edge
  int64_t last_move_ = -1;            // in the period
  std::vector<bool> watched_;         // by node, before the recording
  std::vector<int64_t> fewest_;       // tokens in the period, by inner port
};
