// A steady stretch of a run: one period of it is recorded, and the rest is then leapt over.
//
// If each part is shown to do the same again for k periods, given that the others do, then so does
// the whole: nodes and ends only count on, and FIFOs only fill or drain. A run ends just as it
// would with every cycle stepped.
#pragma once

#include "network.h"
#include "trend.h"

class Stretch {
 public:
  // Starts to record. The caller steps the network, and calls `close` where a period may end.
  explicit Stretch(Network& network) : net_(network), start_(moment()) {
    for (Node& node : net_.nodes) {
      watched_.push_back(node.watched);
      if (node.model) net_.trace(node);
      if (node.activity) node.activity->log.start();
    }
    for (Port& port : net_.ports)
      earlier_.push_back(std::exchange(port.fewest_tokens, port.tokens));
    for (Edge& edge : net_.edges) {
      edge.curve.log.start();
      edge.occupancy.log.start();
    }
  }

  // Takes the present for the period's end. Returns whether all is as it was at the start, but for
  // what may count on.
  bool close() {
    period = net_.now - start_.cycle;
    for (const Edge& edge : net_.edges)  // spares copying a long queue
      if (!edge.queued.empty() && edge.reader->tokens != start_.tokens[index(*edge.reader)])
        return false;
    end_ = moment();
    return end_.rest == start_.rest;
  }

  // Returns how many more periods the FIFOs and the ends allow.
  int64_t periods_outside_nodes() const {
    int64_t periods = kNever / 2 / period;
    for (size_t i = 0; i < net_.ports.size(); ++i) {  // a port that ran out of tokens would wait
      const int64_t gain = end_.tokens[i] - start_.tokens[i], fewest = net_.ports[i].fewest_tokens;
      if (gain && fewest < 1) return 0;
      if (gain < 0) periods = std::min(periods, (fewest - 1) / -gain);
    }
    for (const Edge& edge : net_.edges) {  // the end of a lap is stepped, to be timed
      if (end_.marks[index(edge)] != start_.marks[index(edge)]) return 0;
      if (words(edge)) periods = std::min(periods, (edge.counter->until_mark - 1) / words(edge));
    }
    for (const Node& node : net_.nodes)
      if (!node.model && from(node) != to(node)) {
        const Port* const port = node.ports;
        const int64_t moved = port ? words(*port->edge) + (port->peer ? written(*port) : 0) : 0;
        periods = std::min(periods, node.stepper->periods_alike(from(node), period, moved));
      }
    return periods;
  }

  // These two estimate the cost of a cycle, in operations of a slice.
  int64_t stepping_ops() const {
    int64_t ops = kCycleOps, moved = 0;
    for (const Edge& edge : net_.edges) moved += words(edge);
    for (const Node& node : net_.nodes)
      if (is_counting(node) && !node.model->has_table()) ops += node.model->logic->ops();
    return ops + kCycleOps * moved / period;
  }
  int64_t trend_ops() const {
    int64_t ops = 0;
    for (const Node& node : net_.nodes) ops += is_counting(node) ? trend_ops(node) : 0;
    return ops;
  }

  // Returns how many more periods the nodes are sure to repeat, or less than `wanted`. It starts
  // at the node `suspect`, and leaves that at the one that falls short.
  int64_t periods_of_nodes(int64_t most, int64_t wanted, size_t& suspect) {
    for (size_t tried = 0; tried < net_.nodes.size(); ++tried) {
      if (const Node& node = net_.nodes[suspect]; is_counting(node)) {
        Trend trend(*node.model->logic, from(node), to(node), most);
        most = trend.periods(*node.trace, net_.now, wanted);
        spent_ops += (trend.steps + 2) * trend_ops(node);
      }
      if (most < wanted) break;
      suspect = (suspect + 1) % net_.nodes.size();
    }
    return most;
  }

  void stop_recording() {
    for (Node& node : net_.nodes) {
      node.watched = watched_[node.index];
      node.trace.reset();
      if (node.activity) node.activity->log.stop();
    }
    for (size_t i = 0; i < earlier_.size(); ++i) {
      fewest_.push_back(net_.ports[i].fewest_tokens);
      net_.ports[i].fewest_tokens = std::min(fewest_[i], earlier_[i]);
    }
    for (Edge& edge : net_.edges) {
      edge.curve.log.stop();
      edge.occupancy.log.stop();
    }
  }

  bool moves_words() const { return end_.moved != start_.moved; }
  int64_t into_period() const { return (net_.now - start_.cycle) % period; }

  // From the end of a period.
  void leap(int64_t periods) {
    const int64_t cycles = periods * period, first = (net_.now - start_.cycle) / period;
    const Periods times{start_.cycle, period, first, first + periods};
    net_.catch_up();
    for (Node& node : net_.nodes) {
      if (node.activity) node.activity->repeat(times);
      if (from(node) == to(node)) continue;
      Words state = from(node);
      for (size_t i = 0; i < state.size(); ++i) state[i] += times.end * (to(node)[i] - state[i]);
      node.load(state);
    }
    for (size_t i = 0; i < net_.ports.size(); ++i) {
      Port& port = net_.ports[i];
      const int64_t gain = end_.tokens[i] - start_.tokens[i];
      port.tokens += periods * gain;
      port.fewest_tokens = std::min(port.fewest_tokens, fewest_[i] + (times.end - 1) * gain);
    }
    for (Edge& edge : net_.edges) {
      edge.counter->until_mark -= periods * words(edge);
      if (edge.last_cycle >= net_.now - period) edge.last_cycle += cycles;
      edge.curve.repeat(times);
      edge.occupancy.repeat(times);
      edge.repeat_tape(words(edge), periods);
    }
    if (net_.last_move >= net_.now - period) net_.last_move += cycles;
    net_.pass(cycles);
  }

  int64_t period = 0, spent_ops = 0;

 private:
  static constexpr int64_t kCycleOps = 10;  // about the cost of an idle cycle, and of a word

  struct Moment {
    int64_t cycle = 0;
    std::vector<Words> states;          // by node
    std::vector<int64_t> tokens;        // by port
    std::vector<int64_t> moved, marks;  // by edge
    Words rest;                         // which must be the same after a period
  };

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
    for (const Edge& edge : net_.edges) {
      now.moved.push_back(edge.moved());
      now.marks.push_back(edge.next_mark);
    }
    return now;
  }

  const Words& from(const Node& node) const { return start_.states[node.index]; }
  const Words& to(const Node& node) const { return end_.states[node.index]; }
  bool is_counting(const Node& node) const { return node.model && from(node) != to(node); }
  static int64_t trend_ops(const Node& node) { return node.model->logic->ops() + 6 * kCycleOps; }
  size_t index(const Port& port) const { return &port - net_.ports.data(); }
  size_t index(const Edge& edge) const { return &edge - net_.edges.data(); }
  int64_t words(const Edge& edge) const {
    return end_.moved[index(edge)] - start_.moved[index(edge)];
  }

  // Returns how many more words a port of a FIFO moves in a period than its reader takes.
  int64_t written(const Port& port) const {
    return port.writes ? start_.tokens[index(port)] - end_.tokens[index(port)] : 0;
  }

  Network& net_;
  Moment start_, end_;
  std::vector<bool> watched_;              // by node, before the recording
  std::vector<int64_t> earlier_, fewest_;  // the fewest tokens by port, before it and in it
};
