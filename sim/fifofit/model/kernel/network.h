// Nodes joined by FIFOs and wires, stepped one cycle at a time.
//
// A FIFO is two counters of tokens: the words that its reader may take, and the slots that its
// writer may fill. A handshake spends a token, and hands one to the other end after a delay.
//
// Only nodes with something to do are visited. One whose step changes nothing sleeps until an
// offer changes. One that is merely counting, which shows as a straight run of rows in its table,
// coasts to the end of that run.
#pragma once

#include "parts.h"

struct Unsettled : std::runtime_error {
  Unsettled() : runtime_error("a combinational loop through wires does not settle") {}
};

class Network {
 public:
  static constexpr int kHorizon = 64;  // no delay is this long

  Network(const std::vector<NodeSpec>& node_specs, const std::vector<EdgeSpec>& edge_specs)
      : nodes(node_specs.size()), edges(edge_specs.size()), groups_((nodes.size() + 63) / 64),
        due_nodes_(kHorizon * groups_), wired_nodes_(groups_) {
    size_t ports = 0;
    for (const NodeSpec& spec : node_specs) ports += spec.model ? spec.model->spec.ports : 1;
    ports_.resize(ports);
    due_tokens_.resize(kHorizon * (ports + 1));
    for (int slot = 0; slot < kHorizon; ++slot) tokens_end_[slot] = tokens_begin(slot);
    ports = 0;
    for (size_t i = 0; i < nodes.size(); ++i) ports += add_node(i, node_specs[i], &ports_[ports]);
    for (size_t i = 0; i < edges.size(); ++i) add_edge(edges[i], edge_specs[i], node_specs);
    for (Node& node : nodes) {
      if (node.ports->edge) wake(node, 0);
      if (node.wired) wired_nodes_[node.index / 64] |= uint64_t{1} << node.index % 64;
      has_wires_ |= node.wired != 0;
      auto is_simple = [](const Port& port) { return port.peer && port.delay == 1 && !port.probed; };
      node.simple = node.model && node.model->spec.ports == 2 && !node.wired &&
                    is_simple(node.ports[0]) && is_simple(node.ports[1]);
    }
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

  void append_state(const Node& node, Words& to) const {
    if (node.stepper) to.insert(to.end(), node.stepper->state.begin(), node.stepper->state.end());
    else if (node.model) node.model->append_state(node.row, to);
  }

  // Appends all that the future depends on outside the nodes.
  void append_fifos(Words& to) const {
    for (const Port& port : ports_)
      if (port.peer) to.insert(to.end(), {uint32_t(port.tokens), uint32_t(port.tokens >> 32)});
    for (int ahead = 0; ahead < kHorizon; ++ahead) {
      const int slot = (now + ahead) % kHorizon;
      for (Port* const* port = tokens_begin(slot); port != tokens_end_[slot]; ++port)
        to.insert(to.end(), {uint32_t(ahead), uint32_t(*port - ports_.data())});
    }
    for (const Edge& edge : edges) to.insert(to.end(), edge.payloads.begin(), edge.payloads.end());
  }

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  int64_t now = 0, last_move = -1;
  bool may_coast = true;
  const Edge* anchor = nullptr;  // each of its laps sets `interrupt`
  bool interrupt = false;

 private:
  int add_node(size_t index, const NodeSpec& spec, Port* ports) {
    static const Entry kAlwaysWilling[] = {{0}, {0}, {3}, {3}};
    Node& node = nodes[index];
    const int count = spec.model ? spec.model->spec.ports : 1;
    node.index = index;
    node.model = spec.model;
    node.ports = ports;
    for (int i = 0; i < count; ++i) {
      ports[i].node = &node;
      ports[i].node_group = index / 64;
      ports[i].node_bit = uint64_t{1} << index % 64;
      ports[i].bit = uint64_t{1} << i;
    }
    if (spec.model ? spec.model->tabled : spec.end.is_plain()) {
      if (spec.model) node.held = spec.model->rows();
      node.rows = spec.model ? node.held.get() : kAlwaysWilling;
      node.row = 1u << count;
      node.mask = node.row - 1;
    } else if (!spec.model) {
      node.stepper = std::make_unique<EndStepper>(spec.end);
    } else if (spec.model->spec.sliced) {
      node.stepper = std::make_unique<SliceStepper>(*spec.model, spec.model->after_reset);
    } else {
      node.stepper = std::make_unique<UnslicedStepper>(*spec.model);
    }
    return count;
  }

  void add_edge(Edge& edge, const EdgeSpec& spec, const std::vector<NodeSpec>& node_specs) {
    auto is_plain_end = [&](int i) { return !node_specs[i].model && node_specs[i].end.is_plain(); };
    edge.spec = spec;
    Port* writer = edge.writer = &nodes[spec.writer].ports[spec.writer_port];
    Port* reader = edge.reader = &nodes[spec.reader].ports[spec.reader_port];
    writer->writes = true;
    if (spec.capacity) {
      if (std::max(spec.latency, spec.ready) >= kHorizon) throw std::runtime_error("FIFO too slow");
      writer->peer = reader;
      reader->peer = writer;
      writer->tokens = writer->fewest_tokens = spec.capacity;
      reader->tokens = 0;
      writer->delay = std::max(spec.latency, 1);
      reader->delay = spec.ready;
      writer->node->offer |= writer->bit;
      if (!spec.latency) {
        wire(writer, reader);
        reader->node->bypassed |= reader->bit;
      }
    } else if (is_plain_end(spec.writer)) {  // a wire from it is a constant offer
      edge.writer = nullptr;
      reader->node->offer |= reader->bit;
    } else if (is_plain_end(spec.reader)) {
      edge.reader = nullptr;
      writer->node->offer |= writer->bit;
    } else {
      wire(writer, reader);
    }
    edge.counter = edge.reader ? edge.reader : edge.writer;
    if (spec.first_words) edge.counter->until_mark = edge.next_mark = spec.first_words;
    edge.payload_words = (spec.bits.size() + 31) / 32;
    if (edge.payload_words) reader->node->payload_in.push_back(&edge);
    for (Port* port : {edge.writer, edge.reader})
      if (port) {
        port->edge = &edge;
        port->probed = edge.payload_words || spec.curve_words || spec.occupancy;
      }
  }

  // A slot has one place to spare, as `move_simply` writes past its end even when no word moves.
  Port** tokens_begin(int slot) { return due_tokens_.data() + slot * (ports_.size() + 1); }
  Port* const* tokens_begin(int slot) const { return due_tokens_.data() + slot * (ports_.size() + 1); }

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
      if (port.node_group) due[port.node_group] |= wakes;
      else first_group |= wakes;
    }
    due[0] = first_group;
    if (has_wires_) settle(due);
    Handover out{tokens_end_[next], 0};
    uint64_t any = 0;
    for (size_t group = 0; group < groups; ++group) {
      Node* const base = &nodes[group * 64];
      out.nodes = 0;
      for (uint64_t left = std::exchange(due[group], 0); left; left &= left - 1)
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
    if (node.rows) {
      if (node.model->fill(node.row | node.offer, node.held)) {
        node.rows = node.held.get();
        return look(node);
      }
      Words state;
      append_state(node, state);
      node.stepper = std::make_unique<SliceStepper>(*node.model, std::move(state));
      node.rows = nullptr;
    }
    for (const Edge* edge : node.payload_in) present_payload(*edge, node.stepper->din);
    node.answer = node.stepper->eval(node.offer);
  }

  // Passes answers along wires until none changes, waking each node that they reach.
  void settle(uint64_t* due) {
    auto push = [&](Node& node) {
      if (!std::exchange(node.unsettled, true)) unsettled_.push_back(&node);
    };
    for (size_t group = 0; group < groups_; ++group)
      for (uint64_t left = due[group] & wired_nodes_[group]; left; left &= left - 1)
        push(nodes[group * 64 + __builtin_ctzll(left)]);
    for (size_t at = 0; at < unsettled_.size(); ++at) {
      if (at > 4 * ports_.size() * ports_.size()) throw Unsettled();
      Node& node = *unsettled_[at];
      node.unsettled = false;
      const uint64_t before = node.answer;
      for (uint64_t left = node.bypassed; left; left &= left - 1) {
        const Port& port = node.ports[__builtin_ctzll(left)];
        const bool valid = port.tokens || port.wire->node->answer & port.wire->bit;
        node.offer = valid ? node.offer | port.bit : node.offer & ~port.bit;
      }
      look(node);
      const uint64_t changed = node.stepper && dout_changed(node) ? ~uint64_t{0} : before ^ node.answer;
      for (uint64_t left = changed & node.wired & ~node.bypassed; left; left &= left - 1) {
        const Port& port = node.ports[__builtin_ctzll(left)];
        Node& other = *port.wire->node;
        other.offer = node.answer & port.bit ? other.offer | port.wire->bit : other.offer & ~port.wire->bit;
        due[other.index / 64] |= uint64_t{1} << other.index % 64;
        push(other);
      }
    }
    unsettled_.clear();
  }

  [[gnu::always_inline]] void step(Node& node, uint64_t self, Handover& out) {
    if (!node.wired) look(node);
    const uint32_t stride = node.next_row - node.row;
    node.row = node.next_row;
    if (const uint64_t moved = node.offer & node.answer) {
      if (node.simple) {
        move_simply(node, node.ports[0], moved & 1, out);
        move_simply(node, node.ports[1], moved >> 1, out);
      } else {
        for (uint64_t left = moved; left; left &= left - 1) move(node, node.ports[__builtin_ctzll(left)], out);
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
    if (edge.spec.occupancy && port.peer) edge.occupancy.change(now, port.writes ? 1 : -1);
    if (&port == edge.counter && edge.moved() < edge.spec.curve_words) edge.curve.add(now);
    if (!edge.payload_words) return;
    if (!port.writes) {
      if (!port.peer) return;
      edge.payload_taken = edge.payloads.empty();
      if (!edge.payload_taken) edge.payloads.erase(edge.payloads.begin(), edge.payloads.begin() + edge.payload_words);
      return;
    }
    packed_.assign(edge.payload_words, 0);
    const uint32_t* const dout = port.node->stepper->dout;
    size_t at = 0;
    for (const auto& [from, to] : edge.spec.bits) {
      packed_[at / 32] |= (dout[from / 32] >> from % 32 & 1) << at % 32;
      ++at;
    }
    if (port.peer && !std::exchange(edge.payload_taken, false))
      edge.payloads.insert(edge.payloads.end(), packed_.begin(), packed_.end());
    if (edge.tape.size() < edge.spec.tape_words * edge.payload_words)
      edge.tape.insert(edge.tape.end(), packed_.begin(), packed_.end());
  }

  [[gnu::noinline]] void mark(Edge& edge) {
    const int64_t moved = edge.next_mark, lap_words = edge.spec.lap_words;
    if (moved == edge.spec.first_words) edge.first_cycle = now;
    if (moved % lap_words == 0) {
      if (edge.laps.size() == 3) edge.laps.erase(edge.laps.begin());
      edge.laps.push_back(now);
      const int64_t count = ++edge.lap_count;
      if (!(count & (count - 1))) edge.midway = std::exchange(edge.next_midway, {count, now});
      interrupt |= &edge == anchor;
    }
    edge.counter->until_mark = lap_words - moved % lap_words;
    edge.next_mark += edge.counter->until_mark;
  }

  std::vector<Port> ports_;
  const size_t groups_;  // words in a set of nodes
  // Both are rings over the next kHorizon cycles, and `busy_slots_` tells which hold anything.
  std::vector<uint64_t> due_nodes_;
  std::vector<Port*> due_tokens_;
  Port** tokens_end_[kHorizon];
  uint64_t busy_slots_ = 0;
  std::vector<uint64_t> wired_nodes_;
  bool has_wires_ = false;
  std::vector<Node*> unsettled_;
  Words packed_;
};
