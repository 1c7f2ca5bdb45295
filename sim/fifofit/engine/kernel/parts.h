// What a network is made of: nodes, their ports, and the edges and wires between.
#pragma once

#include <array>
#include <deque>

#include "forecast.h"
#include "probes.h"
#include "steppers.h"

struct Edge;
struct Node;

struct Port {
  int64_t tokens = kNever, fewest_tokens = kNever;  // the second since the network last forgot
  int64_t until_mark = kNever;                      // words until the edge's next frame or lap ends
  Port* peer = nullptr;                             // the other end of a FIFO
  Node* node = nullptr;
  uint64_t bit = 0;       // its own, in the node's offer and answer
  uint64_t node_bit = 0;  // the node's, in word `node_group` of a set of nodes
  int node_group = 0, delay = 0;
  bool probed = false, writes = false;
  Edge* edge = nullptr;
  int64_t next_mark = kNever;
  int64_t fewest_before = kNever, moved_before = 0;  // in what was forgotten

  int64_t moved() const { return next_mark - until_mark; }
  int64_t moved_lately() const { return moved() - moved_before; }
  bool has_moved() const { return moved_lately(); }
};

// Carries adjacent bits from a word of one node's outputs to a word of another's inputs.
struct Wire {
  const uint64_t* from;
  uint64_t* to;
  uint64_t mask;
  int from_shift, to_shift;
  Node* target;
  bool has_changed = false;  // since the network last forgot

  uint64_t value() const { return *from >> from_shift & mask; }
  // Returns whether the inputs changed.
  bool put(uint64_t bits) const {
    const uint64_t flips = (*to ^ bits << to_shift) & mask << to_shift;
    *to ^= flips;
    return flips;
  }
};

struct Node {
  const Entry* rows = nullptr;  // null while a stepper stands in
  uint32_t row = 0, next_row = 0, mask = 0, index = 0;
  uint64_t offer = 0, answer = 0;  // the first words of its inputs and outputs
  uint64_t port_mask = 0;
  int64_t coasting_since = 0;  // zero when not coasting
  Port* ports = nullptr;
  bool simple = false;  // it has two ports, both on unprobed FIFOs of one cycle's delay
  bool wired = false;   // it is evaluated before any node steps, as others wait on it or it on them
  bool watched = false;  // one of the last three members is in use, or its RTL may stop the run
  bool unsettled = false, may_foresee = false;
  int island = 0;
  int64_t untabled_steps = 0;  // since the network last forgot
  Model* model = nullptr;
  Rows held;
  std::unique_ptr<Stepper> stepper;
  Words more_inputs, more_outputs;
  std::vector<Wire> wires;      // that it drives
  std::vector<Edge*> queues;    // FIFOs that hand it payloads, or that words may fall through
  std::vector<Node*> bypassed;  // the readers of FIFOs that its words may fall through
  std::unique_ptr<ActivityProbe> activity;
  std::unique_ptr<PinTrace> trace;

  uint64_t* input_word(size_t bit) { return bit < 64 ? &offer : &more_inputs[bit / 64 - 1]; }
  uint64_t* output_word(size_t bit) { return bit < 64 ? &answer : &more_outputs[bit / 64 - 1]; }

  Wire wire_to(Node& other, const Bits& bits) {
    return {output_word(bits.source_bit), other.input_word(bits.target_bit),
            low_bits(bits.width_bits),    int(bits.source_bit % 64),
            int(bits.target_bit % 64),    &other};
  }

  void eval() {
    stepper->in[0] = offer;
    if (!more_inputs.empty()) std::copy(more_inputs.begin(), more_inputs.end(), stepper->in + 1);
    stepper->eval();
    answer = stepper->out[0];
    for (size_t i = 0; i < more_outputs.size(); ++i) more_outputs[i] = stepper->out[i + 1];
  }

  Words state() const {
    return stepper ? stepper->saved() : model ? model->state_of(row) : Words();
  }

  void load(const Words& state) {
    if (stepper)
      stepper->load(state);
    else if ((row = model->row_of(state.data(), held)))
      rows = held.get();
    else
      leave_table(state);
  }

  // For when the table has no room.
  void leave_table(const Words& state) {
    const Logic& logic = *model->logic;
    if (logic.double_clock || !may_foresee) {
      stepper = std::make_unique<Machine>(logic);
      stepper->load(state);
    } else {
      stepper = std::make_unique<Forecast>(logic, state, 1 + more_inputs.size());
    }
    rows = nullptr;
  }
};

struct Edge {
  const EdgeSpec* spec = nullptr;
  Port *writer = nullptr, *reader = nullptr;  // null where a plain end was left out
  Port* counter = nullptr;                    // the port whose words are counted
  int64_t first_cycle = -1, last_cycle = -1;
  std::vector<int64_t> laps;  // the cycles in which the last few ended
  int64_t lap_count = 0;
  std::array<int64_t, 2> midway{0, 0}, next_midway{0, 0};  // a lap's count and its last cycle
  std::vector<Wire> payload;
  std::deque<uint64_t> queued;  // for each word in a FIFO, the value of each wire of its payload
  bool payload_taken = false;   // by the reader, in the cycle in which it is written
  CurveProbe curve;
  OccupancyProbe occupancy;
  Words tape;  // like `queued`

  int64_t moved() const { return counter->moved(); }

  // Shows the reader the FIFO's oldest word, or the one that is falling through.
  void present() const {
    const bool falls_through = !reader->tokens && !spec->latency;
    for (size_t i = 0; i < payload.size(); ++i)
      payload[i].put(reader->tokens ? queued[i] : falls_through ? payload[i].value() : 0);
    if (!falls_through) return;
    uint64_t& offer = reader->node->offer;
    offer = writer->node->answer & writer->bit ? offer | reader->bit : offer & ~reader->bit;
  }

  void carry_payload(const Port& port) {
    if (!port.writes) {
      if (!port.peer) return;
      payload_taken = queued.empty();
      if (!payload_taken) queued.erase(queued.begin(), queued.begin() + payload.size());
      return;
    }
    if (port.peer && !std::exchange(payload_taken, false))
      for (const Wire& wire : payload) queued.push_back(wire.value());
    if (!spec->tape.empty() && tape.size() < spec->lap_words * payload.size())
      for (const Wire& wire : payload) tape.push_back(wire.value());
  }

  // Records its last `words` so many times more.
  void repeat_tape(int64_t words, int64_t times) {
    const size_t lag = words * payload.size(), most = spec->lap_words * payload.size();
    const size_t size = std::min(tape.size() + times * lag, most);
    while (!spec->tape.empty() && tape.size() < size) tape.push_back(tape.end()[-lag]);
  }
};

struct Unsettled : std::runtime_error {
  Unsettled() : runtime_error("a combinational loop through wires does not settle") {}
};
