// What a network is made of: nodes, their ports, and the edges and wires between.
#pragma once

#include <array>

#include "forecast.h"
#include "probes.h"
#include "steppers.h"

struct Edge;
struct Node;

constexpr int kHorizon = 64;  // no delay is this long

// The items of an array whose bits are set in a word, for a loop.
template <class Item>
struct Members {
  Item* items;
  uint64_t set;

  Members begin() const { return *this; }
  uint64_t end() const { return 0; }
  bool operator!=(uint64_t) const { return set; }
  void operator++() { set &= set - 1; }
  Item& operator*() const { return items[unsigned(__builtin_ctzll(set))]; }
};

struct alignas(64) Port {
  int64_t tokens = kNever, fewest_tokens = kNever;  // the second since the network last forgot
  int64_t until_mark = kNever, next_mark = kNever;  // in words: the end of a frame or a lap
  Node* node = nullptr;
  Port* peer = nullptr;  // the other end of a FIFO
  Edge* edge = nullptr;
  uint32_t group = 0;
  uint8_t place = 0, number = 0;  // in its group, and in its node
  uint8_t delay = 0;              // of the tokens that it hands to its peer
  bool has_moved = false;         // since the network last forgot

  uint64_t group_bit() const { return uint64_t{1} << place; }
  uint64_t bit() const { return uint64_t{1} << number; }
  // Only an edge's counter and the port of an end count their words.
  int64_t moved() const { return next_mark - until_mark; }
};

// Carries adjacent bits from a word of one node's outputs to a word of another's inputs.
struct Wire {
  const uint64_t* from;
  uint64_t* to;
  uint64_t mask;
  int from_shift, to_shift;
  Node* target;
  bool unsettles = true;     // the target's outputs may follow it
  bool has_changed = false;  // since the network last forgot

  uint64_t value() const { return *from >> from_shift & mask; }
  // Returns whether the inputs changed.
  bool put(uint64_t bits) const {
    const uint64_t flips = (*to ^ bits << to_shift) & mask << to_shift;
    *to ^= flips;
    return flips;
  }
};

struct alignas(64) Node {
  Cell* cells = nullptr;  // those of `table`, or null while a stepper stands in
  // Before `coasts_until`, its row is counted from `row_at_zero`. From then on, it is `row`.
  int64_t coasts_until = 0;
  uint32_t row = 0, row_at_zero = 0;
  uint8_t pin_bits = 0, row_bits = 0;
  uint8_t first_place = 0;         // in its group
  bool watched = false;            // `activity` or `trace` is in use, or its RTL may stop the run
  Entry entry;                     // as last looked up
  uint64_t offer = 0, answer = 0;  // the first words of its inputs and outputs
  uint64_t port_mask = 0, fifo_mask = 0;
  uint64_t group_bit = 0;  // that of its last port, which stands for it
  uint32_t group = 0;
  bool wired = false;  // it is evaluated before any node steps, as others wait on it or it on them
  bool may_foresee = false, may_stop = false;
  uint64_t falling_through = 0;  // the ports whose FIFOs would pass a word on if they were empty
  std::vector<Wire> wires;       // that it drives
  std::vector<Edge*> queues;     // FIFOs that hand it payloads
  uint64_t writers = 0;          // ports
  MoveLog moves;
  std::unique_ptr<PinTrace> trace;
  std::unique_ptr<ActivityProbe> activity;
  static constexpr uint32_t kMostNewCycles = 31;
  uint32_t index = 0, next_new_row = 0, new_offer = 0, new_cycles = 0;
  int island = 0;
  int64_t untabled_steps = 0;  // since the network last forgot
  int64_t moved_before = 0;    // by an end, until then
  Port* ports = nullptr;
  Model* model = nullptr;
  Table table;
  std::unique_ptr<Stepper> stepper;
  Words more_inputs, more_outputs;

  // A plain end on a wire is no more than a constant offer.
  bool is_left_out() const { return !model && ports && !ports->edge; }

  bool has_stopped() {
    if (!may_stop) return false;
    const int64_t bit = model ? model->spec.stop_bit : -1;
    return bit >= 0 ? *output_word(bit) >> bit % 64 & 1 : stepper && stepper->has_finished;
  }

  uint64_t* input_word(size_t bit) { return bit < 64 ? &offer : &more_inputs[bit / 64 - 1]; }
  uint64_t* output_word(size_t bit) { return bit < 64 ? &answer : &more_outputs[bit / 64 - 1]; }

  Wire wire_to(Node& other, const Bits& bits) {
    return {output_word(bits.source_bit), other.input_word(bits.target_bit),
            low_bits(bits.width_bits),    int(bits.source_bit % 64),
            int(bits.target_bit % 64),    &other};
  }

  void use_table() {
    cells = table.cells.get();
    row_bits = table.row_bits;
  }

  Cell* column() const { return cells + (offer << row_bits); }

  void take_offers(uint64_t of_group) { offer ^= (offer ^ of_group >> first_place) & fifo_mask; }

  void eval() {
    ++untabled_steps;
    stepper->in[0] = offer;
    if (!more_inputs.empty()) std::copy(more_inputs.begin(), more_inputs.end(), stepper->in + 1);
    stepper->eval();
    answer = stepper->out[0];
    for (size_t i = 0; i < more_outputs.size(); ++i) more_outputs[i] = stepper->out[i + 1];
  }

  // For when the table does not yet say for how long `entry` holds, or even what it is.
  [[gnu::noinline]] void complete_entry() {
    if (entry.is_known()) {
      column()[row].set(entry = measure_run(column(), row, pin_bits));
    } else {
      // The longer it has run through new cells, the longer it is likely to.
      const bool goes_on = std::exchange(new_offer, offer) == offer && row == next_new_row;
      new_cycles = goes_on ? std::min(new_cycles, kMostNewCycles) : 0;
      if (!model->fill(row, offer, 1 + new_cycles, table)) {
        leave_table(model->state_of(row));
        return eval();
      }
      use_table();
      entry = measure_run(column(), row, pin_bits);  // which may yet grow, so is not kept
      next_new_row = entry.row(pin_bits);
      new_cycles += entry.cycles();
      untabled_steps += entry.cycles();
    }
    answer = entry.answer(pin_bits);
  }

  uint32_t row_at(int64_t now) const { return now < coasts_until ? row_at_zero + now : row; }

  void stop_coasting(int64_t now) {
    row = row_at(now);
    coasts_until = 0;
  }

  Words state(int64_t now) const {
    return stepper ? stepper->saved() : model ? model->state_of(row_at(now)) : Words();
  }

  void load(const Words& state) {
    if (stepper)
      stepper->load(state);
    else if ((row = model->row_of(state.data(), table)))
      use_table();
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
    cells = nullptr;
  }
};

// Unlike a std::deque, it takes no memory until it is used, and lies in one piece.
class Queue {
 public:
  const uint64_t* begin() const { return values_.data() + first_; }
  const uint64_t* end() const { return values_.data() + values_.size(); }
  bool empty() const { return first_ == values_.size(); }

  void push(uint64_t value) { values_.push_back(value); }
  void pop(size_t count) {
    if (2 * (first_ += count) < values_.size() + 1024) return;
    values_.erase(values_.begin(), values_.begin() + std::exchange(first_, 0));
  }

 private:
  Words values_;
  size_t first_ = 0;
};

struct Edge {
  Port *writer = nullptr, *reader = nullptr;  // null where a plain end was left out
  int64_t last_cycle = -1;
  bool probed = false, has_curve = false, has_payload = false;
  OccupancyProbe occupancy;
  const EdgeSpec* spec = nullptr;
  Port* counter = nullptr;  // the port whose words are counted
  int64_t first_cycle = -1;
  std::vector<int64_t> laps;  // the cycles in which the last few ended
  int64_t lap_count = 0;
  std::array<int64_t, 2> midway{0, 0}, next_midway{0, 0};  // a lap's count and its last cycle
  int64_t fewest_before = kNever;  // tokens of its writer, in what the network forgot
  std::vector<Wire> payload;
  Queue queued;                // for each word in a FIFO, the value of each wire of its payload
  Words falling_through;       // like one word of `queued`, of what its writer offers
  bool payload_taken = false;  // by the reader, in the cycle in which it is written
  CurveProbe curve;
  Words tape;  // like `queued`

  int64_t moved() const { return counter->moved(); }

  // Shows the reader the FIFO's oldest word, or the one that is falling through.
  void present(bool is_empty) const {
    for (size_t i = 0; i < payload.size(); ++i)
      payload[i].put(!is_empty ? queued.begin()[i] : spec->latency ? 0 : falling_through[i]);
  }

  void carry_payload(const Port& port) {
    if (&port == reader) {
      if (!port.peer) return;
      payload_taken = queued.empty();
      if (!payload_taken) queued.pop(payload.size());
      return;
    }
    if (port.peer && !std::exchange(payload_taken, false))
      for (const Wire& wire : payload) queued.push(wire.value());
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
