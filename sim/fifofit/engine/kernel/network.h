// Nodes joined by FIFOs, wires and signals, stepped one cycle at a time.
//
// A node is visited only when its pins may change. One whose state stands still sleeps until an
// offer changes. One that is merely counting, which shows as a straight run of rows in its table,
// coasts to the end of that run. Meanwhile, both go on moving the words that they were moving.
#pragma once

#include "flow.h"

struct Unsettled : std::runtime_error {
  Unsettled() : runtime_error("a combinational loop through wires does not settle") {}
};

class Network : public Flow {
 public:
  static constexpr int kEveryIsland = -1;

  explicit Network(const Request& request) : Flow(request) {
    for (const Node& node : nodes) wire_count_ += node.wires.size() + node.queues.size();
    resume({}, kEveryIsland);
  }

  // Runs until cycle `end`, until `interrupt` is set, or until nothing can ever change again.
  void run(int64_t end) {
    wire_count_ ? run_cycles<true>(end) : run_cycles<false>(end);
    close_books();
    if (last_move + 1 < now) calendar_.prune(now);
  }

  bool at_rest() const { return calendar_.is_empty(); }

  // Stops every node, so that `now` may be changed.
  Underway suspend() {
    for (Node& node : nodes) node.stop_coasting(now);
    for (Group& group : groups_) group.moving = 0;
    const Underway tokens = underway();
    calendar_.clear();
    return tokens;
  }

  void resume(const Underway& tokens, int island) {
    for (const auto& [port, ahead] : tokens) send(*port, now + ahead);
    for (Group& group : groups_) group.awake = 0;
    for (const Node& node : nodes)
      if (island == kEveryIsland || node.island == island) {
        groups_[node.group].awake |= node.group_bit;
        if (!node.is_left_out()) wake(node, now);
      }
  }

  // Starts anew to note what moves, what changes and what runs out.
  void forget() {
    for (Edge& edge : edges)
      if (edge.writer)
        edge.fewest_before = std::min(edge.fewest_before, edge.writer->fewest_tokens);
    for (Port& port : ports) {
      port.fewest_tokens = port.tokens;
      port.has_moved = false;
    }
    for (Node& node : nodes) {
      node.untabled_steps = 0;
      node.place.highest_leaf = node.place.leaf;
      if (node.ports) node.moved_before = node.ports->moved();
      node.moves.clear();
      for (Wire& wire : node.wires) wire.has_changed = false;
    }
  }

  // Starts to record a node's inputs and outputs.
  void trace(Node& node) {
    node.trace =
        std::make_unique<PinTrace>(1 + node.more_inputs.size(), 1 + node.more_outputs.size());
    node.watched = true;
    wake(node, now);
  }

  bool logs_moves = false;
  const Node* stopped = nullptr;  // whose RTL has ended the run, which also interrupts it

 private:
  template <bool kHasWires>
  [[gnu::noinline]] void run_cycles(int64_t end) {
    int64_t cycle = now;
    while (cycle < end && !interrupt && !at_rest()) {
      if ((cycle += calendar_.idle_cycles(cycle)) >= end) break;
      now = cycle;
      run_cycle<kHasWires>(cycle++);
    }
    now = std::max(now, std::min(cycle, end));
  }

  template <bool kHasWires>
  [[gnu::always_inline]] void run_cycle(const int64_t cycle) {
    Calendar::Due *due = calendar_.at(cycle), *next = calendar_.at(cycle + 1);
    calendar_.close(cycle);
    if (kHasWires) {
      for (Group& group : groups_) group.due = receive(group, *due++);
      settle();
    }
    uint64_t busy = 0;
    for (Group& group : groups_) {
      if (kHasWires ? group.due | group.arriving | group.moving
                    : due->nodes | due->tokens | group.moving) {
        const uint64_t nodes = kHasWires ? group.due : receive(group, *due);
        const uint64_t again = visit<kHasWires>(group, nodes & group.awake, cycle);
        next->nodes |= again;
        busy |= again | group.moving;
        move(group, *next, cycle);
      }
      ++due, ++next;
    }
    if (busy) calendar_.book(cycle + 1);
  }

  // Returns the nodes that are due again in the next cycle.
  template <bool kHasWires>
  [[gnu::always_inline]] uint64_t visit(Group& group, uint64_t nodes, int64_t cycle) {
    uint64_t moving = group.moving, again = 0;
    for (; nodes; nodes &= nodes - 1) {
      Node& node = *(*members(group, nodes)).node;
      const uint64_t self = nodes & -nodes;
      if (!kHasWires || !(self & group.wired)) {
        node.take_offers(group.offered);
        look(node, cycle);
      }
      const uint64_t moved = node.offer & node.answer & node.port_mask;
      moving ^= ((moving >> node.first_place & node.port_mask) ^ moved) << node.first_place;
      const bool changes = step(node, cycle, moved, self, again);
      if (logs_moves) node.moves.note(cycle, node.offer, moved);
      if (__builtin_expect(node.watched, 0)) watch(node, changes || moved);
    }
    group.moving = moving;
    return again;
  }

  // Works out a node's answer to its present offer.
  [[gnu::always_inline]] void look(Node& node, int64_t cycle) {
    if (cycle < node.coasts_until) {
      if (node.entry.is_deaf()) return;
      calendar_.at(node.coasts_until)[node.group].nodes &= ~node.group_bit;
      node.stop_coasting(cycle);
    }
    if (!node.cells) return node.eval();
    node.entry = node.column()[node.row].get();
    if (__builtin_expect(!node.entry.cycles(), 0)) return node.complete_entry();
    node.answer = node.entry.answer(node.pin_bits);
  }

  // Takes a node that has been looked at to the next cycle, and adds it to those that are due
  // `again` if need be. Returns whether its state changes.
  [[gnu::always_inline]] bool step(Node& node, int64_t cycle, uint64_t moved, uint64_t self,
                                   uint64_t& again) {
    if (node.cells) {
      if (cycle < node.coasts_until) return true;
      const uint32_t from = node.row, to = node.row = node.entry.row(node.pin_bits);
      if (from == to) return false;
      __builtin_prefetch(node.column() + to + 32);  // it is likely to go on down this column
      if (const int cycles = node.entry.cycles(); cycles > 1) {
        __builtin_prefetch(node.column() + to);
        __builtin_prefetch(node.column() + to + 3 * cycles);
        node.row_at_zero = from - cycle;
        wake(node, node.coasts_until = cycle + cycles);
        return true;
      }
    } else if (!node.stepper->commit(moved) && !moved) {
      return false;
    }
    again |= self;
    return true;
  }

  [[gnu::noinline]] void watch(Node& node, bool is_busy) {
    if (node.has_stopped()) {
      stopped = &node;
      interrupt = true;
    }
    if (node.trace)
      node.trace->add(now, node.offer, node.more_inputs, node.answer, node.more_outputs);
    if (node.activity) {
      using Probe = ActivityProbe;
      node.activity->change(now, is_busy                      ? Probe::kBusy
                                 : node.writers & ~node.offer ? Probe::kBlocked
                                                              : Probe::kStarved);
    }
  }

  // Passes outputs along wires until none changes, waking each node that they reach. The clocks
  // and the ends go first, as they wait for no model.
  [[gnu::noinline]] void settle() {
    for (Group& group : groups_) group.unsettled = group.due & group.wired & group.awake;
    for (auto node = nodes.rbegin(); node != nodes.rend() && !node->model; ++node)
      if (groups_[node->group].unsettled & node->group_bit) settle(*node);
    for (size_t round = 0;; ++round) {
      uint64_t any = 0;
      for (Group& group : groups_)
        for (uint64_t ahead = ~uint64_t{0}, left; (left = group.unsettled & ahead); any = 1) {
          Node& node = *(*members(group, left)).node;
          ahead = -node.group_bit << 1;
          settle(node);
        }
      if (!any) return;
      if (round > 64 * wire_count_) throw Unsettled();
    }
  }

  [[gnu::always_inline]] void settle(Node& node) {
    Group& group = groups_[node.group];
    group.unsettled &= ~node.group_bit;
    node.take_offers(group.offered);
    node.offer |= node.falling_through;
    for (const Edge* edge : node.queues)
      edge->present(!(group.offered & edge->reader->group_bit()));
    look(node, now);
    for (Wire& wire : node.wires)
      if (wire.put(wire.value())) {
        wire.has_changed = true;
        Group& other = groups_[wire.target->group];
        other.due |= wire.target->group_bit;
        if (wire.unsettles) other.unsettled |= wire.target->group_bit;
      }
  }

  size_t wire_count_ = 0;
};
