// Nodes joined by FIFOs, wires and signals, stepped one cycle at a time.
//
// A FIFO is two counters of tokens: the words that its reader may take, and the slots that its
// writer may fill. A handshake spends a token, and hands one to the other end after a delay.
//
// Only nodes with something to do are visited. One whose step changes nothing sleeps until an
// offer changes. One that is merely counting, which shows as a straight run of rows in its table,
// coasts to the end of that run.
#pragma once

#include "assembly.h"

class Network : public Assembly {
 public:
  explicit Network(const Request& request)
      : Assembly(request),
        traced(request.spec.traced),
        moves(nodes.size()),
        groups_(whole_words(nodes.size())),
        due_nodes_(kHorizon * groups_),
        due_tokens_(kHorizon * (ports.size() + 1)),
        wired_nodes_(groups_),
        awake_nodes_(groups_) {
    for (int slot = 0; slot < kHorizon; ++slot) tokens_end_[slot] = tokens_begin(slot);
    for (Edge& edge : edges)
      if (const int slot = edge.spec->capacity ? edge.spec->start_cycles : 0) {
        --edge.writer->tokens;  // its coming back makes the first offer
        *tokens_end_[slot]++ = edge.writer;
        wake(*edge.writer->node, slot);
      }
    for (Node& node : nodes) {
      if (node.wired) wired_nodes_[node.index / 64] |= uint64_t{1} << node.index % 64;
      wire_count_ += node.wires.size() + node.queues.size();
    }
    resume({}, kEveryIsland);
  }

  // Runs until cycle `end`, until `interrupt` is set, or until nothing can ever change again.
  void run(int64_t end) {
    while (now < end && !interrupt && busy_slots_) {
      const int slot = now % kHorizon;
      const int idle = __builtin_ctzll(busy_slots_ >> slot | busy_slots_ << (-slot & 63));
      if (idle) {
        now = std::min(end, now + idle);
        continue;
      }
      cycle(slot);
      ++now;
    }
  }

  bool at_rest() const { return !busy_slots_; }

  // Ends all coasting, so that every node's row is its present state.
  void catch_up() {
    for (Node& node : nodes)
      if (node.coasting_since) {
        catch_up(node);
        wake(node, now);
      }
  }

  // Tokens that are on their way, each with the cycles until it arrives, in an order of their own.
  using Underway = std::vector<std::pair<Port*, int>>;
  static constexpr int kEveryIsland = -1;

  Underway underway() const {
    Underway tokens;
    for (uint64_t left = busy_slots_; left; left &= left - 1) {
      const int slot = __builtin_ctzll(left);
      for (Port* const* port = tokens_begin(slot); port != tokens_end_[slot]; ++port)
        tokens.emplace_back(*port, (slot - now) & (kHorizon - 1));
    }
    std::sort(tokens.begin(), tokens.end());
    return tokens;
  }

  // Puts every node to sleep, so that `now` may be changed.
  Underway suspend() {
    catch_up();
    const Underway tokens = underway();
    for (int slot = 0; slot < kHorizon; ++slot) tokens_end_[slot] = tokens_begin(slot);
    std::fill(due_nodes_.begin(), due_nodes_.end(), 0);
    busy_slots_ = 0;
    return tokens;
  }

  void resume(const Underway& tokens, int island) {
    for (const auto& [port, ahead] : tokens) {
      const int slot = (now + ahead) % kHorizon;
      *tokens_end_[slot]++ = port;
      busy_slots_ |= uint64_t{1} << slot;
    }
    std::fill(awake_nodes_.begin(), awake_nodes_.end(), 0);
    for (const Node& node : nodes)
      if (island == kEveryIsland || node.island == island) {
        awake_nodes_[node.index / 64] |= uint64_t{1} << node.index % 64;
        if (node.model || !node.ports || node.ports->edge) wake(node, now);
      }
  }

  // Starts anew to note what moves, what changes and what runs out.
  void forget() {
    for (Port& port : ports) {
      port.fewest_before =
          std::min(port.fewest_before, std::exchange(port.fewest_tokens, port.tokens));
      port.moved_before = port.moved();
    }
    for (Node& node : nodes) {
      node.untabled_steps = 0;
      for (Wire& wire : node.wires) wire.has_changed = false;
    }
    for (MoveLog& log : moves) log.clear();
  }

  // Starts to record a node's inputs and outputs.
  void trace(Node& node) {
    node.trace =
        std::make_unique<PinTrace>(1 + node.more_inputs.size(), 1 + node.more_outputs.size());
    node.watched = true;
    wake(node, now);
  }

  // Appends all that the future depends on outside the nodes.
  void append_fifos(Words& to) const {
    for (const Port& port : ports)
      if (port.peer) to.push_back(port.tokens);
    for (const auto& [port, ahead] : underway())
      to.push_back((port - ports.data()) * kHorizon + ahead);
    for (const Edge& edge : edges) to.insert(to.end(), edge.queued.begin(), edge.queued.end());
  }

  const bool traced;
  std::vector<MoveLog> moves;  // by node, while `logs_moves`
  int64_t now = 0, last_move = -1;
  bool may_coast = true, logs_moves = false;
  const Edge* anchor = nullptr;  // each of its laps sets `interrupt`
  bool interrupt = false;
  const Node* stopped = nullptr;  // whose RTL has ended the run, which also interrupts it

 private:
  // A slot has one place to spare, as `move_simply` writes past its end even when no word moves.
  Port** tokens_begin(int slot) { return due_tokens_.data() + slot * (ports.size() + 1); }
  Port* const* tokens_begin(int slot) const {
    return due_tokens_.data() + slot * (ports.size() + 1);
  }

  void wake(const Node& node, int64_t cycle) {
    const unsigned slot = cycle & (kHorizon - 1);
    due_nodes_[slot * groups_ + node.index / 64] |= uint64_t{1} << node.index % 64;
    busy_slots_ |= uint64_t{1} << slot;
  }

  void catch_up(Node& node) {
    node.row += (now - node.coasting_since) * (node.mask + 1);
    node.coasting_since = 0;
  }

  // What a cycle hands to the next. It is kept apart from the rings so that it stays in registers.
  struct Handover {
    Port** tokens;
    uint64_t nodes;
  };

  void cycle(const int slot) {
    const size_t groups = groups_;
    const int next = (slot + 1) & (kHorizon - 1);
    uint64_t *const due = &due_nodes_[slot * groups], *const due_next = &due_nodes_[next * groups];
    Port** const first = tokens_begin(slot);
    uint64_t first_group = due[0];  // in a register, as most designs have no other
    for (Port **at = first, **end = std::exchange(tokens_end_[slot], first); at != end; ++at) {
      Port& port = **at;
      port.node->offer |= port.bit;
      const uint64_t wakes = port.node_bit & -uint64_t{!port.tokens++};
      if (port.node_group)
        due[port.node_group] |= wakes;
      else
        first_group |= wakes;
    }
    due[0] = first_group;
    if (wire_count_) settle(due);
    Handover out{tokens_end_[next], 0};
    uint64_t any = 0;
    for (size_t group = 0; group < groups; ++group) {
      Node* const base = &nodes[group * 64];
      out.nodes = 0;
      for (uint64_t left = std::exchange(due[group], 0) & awake_nodes_[group]; left;
           left &= left - 1)
        step(base[__builtin_ctzll(left)], left & -left, out);
      due_next[group] |= out.nodes;
      any |= out.nodes;
    }
    tokens_end_[next] = out.tokens;
    busy_slots_ = (busy_slots_ & ~(uint64_t{1} << slot)) | uint64_t{any != 0} << next;
  }

  // Works out a node's answer to its present offer.
  [[gnu::always_inline]] void look(Node& node) {
    if (node.coasting_since) catch_up(node);
    const uint32_t entry =
        node.rows ? node.rows[node.row | node.offer].load(std::memory_order_relaxed) : 0;
    if (__builtin_expect(!entry, 0)) return look_slowly(node);
    node.answer = entry & node.mask;
    node.next_row = entry & ~node.mask;
    __builtin_prefetch(node.rows + node.next_row + 48);  // new states get the next rows
  }

  [[gnu::noinline]] void look_slowly(Node& node) {
    ++node.untabled_steps;
    if (node.rows) {
      if (node.model->fill(node.row | node.offer, node.held)) {
        node.rows = node.held.get();
        return look(node);
      }
      node.leave_table(node.state());
    }
    node.eval();
  }

  // Passes outputs along wires until none changes, waking each node that they reach.
  void settle(uint64_t* due) {
    auto push = [&](Node& node) {
      due[node.index / 64] |= uint64_t{1} << node.index % 64;
      if (!std::exchange(node.unsettled, true)) unsettled_.push_back(&node);
    };
    for (size_t group = 0; group < groups_; ++group)
      for (uint64_t left = due[group] & wired_nodes_[group]; left; left &= left - 1)
        push(nodes[group * 64 + __builtin_ctzll(left)]);
    for (size_t at = 0; at < unsettled_.size(); ++at) {
      if (at > 64 * nodes.size() * wire_count_) throw Unsettled();
      Node& node = *unsettled_[at];
      node.unsettled = false;
      for (const Edge* edge : node.queues) edge->present();
      if (node.bypassed.empty()) {
        look(node);
      } else {
        const uint64_t answer = node.answer;
        before_ = node.more_outputs;
        look(node);
        if (answer != node.answer || before_ != node.more_outputs)
          for (Node* reader : node.bypassed) push(*reader);
      }
      for (Wire& wire : node.wires)
        if (wire.put(wire.value())) {
          wire.has_changed = true;
          push(*wire.target);
        }
    }
    unsettled_.clear();
  }

  [[gnu::always_inline]] void step(Node& node, uint64_t self, Handover& out) {
    if (!node.wired) look(node);
    if (__builtin_expect(node.watched, 0))
      out = step_watched(node, self, out);
    else
      advance(node, self, out);
  }

  [[gnu::noinline]] Handover step_watched(Node& node, uint64_t self, Handover out) {
    const uint64_t offer = node.offer, answer = node.answer;
    const int64_t stop_bit = node.model ? node.model->spec.stop_bit : -1;
    advance(node, self, out);
    if (stop_bit >= 0 ? *node.output_word(stop_bit) >> stop_bit % 64 & 1
                      : node.stepper && node.stepper->has_finished) {
      stopped = &node;
      interrupt = true;
    }
    if (node.trace) node.trace->add(now, offer, node.more_inputs, answer, node.more_outputs);
    if (node.activity) {
      bool is_blocked = false;
      for (uint64_t left = node.port_mask & ~offer; left; left &= left - 1)
        is_blocked |= node.ports[__builtin_ctzll(left)].writes;
      const bool is_busy = out.nodes & self || node.coasting_since;
      using Probe = ActivityProbe;
      node.activity->change(now, is_busy      ? Probe::kBusy
                                 : is_blocked ? Probe::kBlocked
                                              : Probe::kStarved);
    }
    return out;
  }

  [[gnu::always_inline]] void advance(Node& node, uint64_t self, Handover& out) {
    const uint32_t stride = node.next_row - node.row;
    node.row = node.next_row;
    if (const uint64_t moved = node.offer & node.answer & node.port_mask) {
      if (__builtin_expect(logs_moves, 0)) moves[node.index].add(now, node.offer, moved);
      if (node.simple) {
        move_simply(node, node.ports[0], moved & 1, out);
        move_simply(node, node.ports[1], moved >> 1, out);
      } else {
        for (uint64_t left = moved; left; left &= left - 1)
          move(node, node.ports[__builtin_ctzll(left)], out);
      }
      last_move = now;
      if (!node.rows) node.stepper->commit(moved);
    } else if (!node.rows) {
      if (!node.stepper->commit(0)) return;
    } else if (!stride) {
      return;
    } else if (const int cycles = stride == node.mask + 1 && may_coast ? coast(node) : 0) {
      return wake(node, now + 1 + cycles);
    }
    out.nodes |= self;
  }

  // Returns for how many cycles a node will just pass from one row to the next.
  int coast(Node& node) {
    const uint32_t stride = node.mask + 1;
    const Entry* entry = node.rows + (node.row | node.offer);
    uint32_t expected = (node.row + stride) | node.answer;
    int cycles = 0;
    for (; cycles < kHorizon - 2 && entry->load(std::memory_order_relaxed) == expected; ++cycles) {
      entry += stride;
      expected += stride;
    }
    if (cycles) node.coasting_since = now + 1;
    return cycles;
  }

  [[gnu::always_inline]] void move(Node& node, Port& port, Handover& out) {
    if (Port* const peer = port.peer) {
      const int64_t tokens = --port.tokens;
      node.offer ^= port.bit & -uint64_t{!tokens};
      port.fewest_tokens = std::min(port.fewest_tokens, tokens);
      if (__builtin_expect(port.delay == 1, 1)) {
        *out.tokens++ = peer;
      } else {
        const unsigned slot = (now + port.delay) & (kHorizon - 1);
        *tokens_end_[slot]++ = peer;
        busy_slots_ |= uint64_t{1} << slot;
      }
    }
    if (__builtin_expect(port.probed, 0)) probe(port);
    if (__builtin_expect(!--port.until_mark, 0)) mark(*port.edge);
  }

  // Does what `move` does to a simple node, or nothing, with no branch that is hard to predict.
  [[gnu::always_inline]] void move_simply(Node& node, Port& port, int64_t words, Handover& out) {
    const int64_t tokens = port.tokens -= words;
    node.offer &= ~(port.bit & -uint64_t{!tokens});
    port.fewest_tokens = std::min(port.fewest_tokens, tokens);
    *out.tokens = port.peer;
    out.tokens += words;
    if (__builtin_expect(!(port.until_mark -= words), 0)) mark(*port.edge);
  }

  [[gnu::noinline]] void probe(Port& port) {
    Edge& edge = *port.edge;
    edge.last_cycle = now;
    if (traced && port.peer) edge.occupancy.change(now, port.writes ? 1 : -1);
    if (&port == edge.counter && edge.moved() < edge.spec->curve_words) edge.curve.add(now);
    if (!edge.payload.empty()) edge.carry_payload(port);
  }

  [[gnu::noinline]] void mark(Edge& edge) {
    const int64_t moved = edge.counter->next_mark, lap_words = edge.spec->lap_words;
    moves[edge.counter->node->index].clear();  // as no period that holds a mark is leapt over
    if (moved == edge.spec->frame_words) edge.first_cycle = now;
    if (moved % lap_words == 0) {
      if (edge.laps.size() == 3) edge.laps.erase(edge.laps.begin());
      edge.laps.push_back(now);
      const int64_t count = ++edge.lap_count;
      if (!(count & (count - 1))) edge.midway = std::exchange(edge.next_midway, {count, now});
      interrupt |= &edge == anchor;
    }
    edge.counter->until_mark = lap_words - moved % lap_words;
    edge.counter->next_mark += edge.counter->until_mark;
  }

  const size_t groups_;  // words in a set of nodes
  // Both are rings over the next kHorizon cycles, and `busy_slots_` tells which hold anything.
  std::vector<uint64_t> due_nodes_;
  std::vector<Port*> due_tokens_;
  Port** tokens_end_[kHorizon];
  uint64_t busy_slots_ = 0;
  std::vector<uint64_t> wired_nodes_, awake_nodes_;  // the second are those of the resumed island
  size_t wire_count_ = 0;
  std::vector<Node*> unsettled_;
  Words before_;
};
