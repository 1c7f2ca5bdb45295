// A node of a network, with its ports and the wires that it drives.
#pragma once

#include "forecast.h"
#include "probes.h"
#include "steppers.h"

struct Edge;
struct Node;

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
  Cell* cells = nullptr;  // those of `place`, or null while a stepper stands in
  // Before `coasts_until`, it is in the midst of `entry`, which began at the row `row_at_zero` plus
  // that cycle. From then on, it is at `row`.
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
  Place place;
  std::unique_ptr<Stepper> stepper;
  Words more_inputs, more_outputs;
  mutable std::unique_ptr<Machine> follower;  // which works out the states within a deaf entry
  mutable int64_t followed_until = 0;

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
    cells = place.table.cells.get();
    row_bits = place.table.row_bits;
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
      const uint32_t filled = model->fill(row, offer, 1 + new_cycles, place);
      if (!filled) {
        leave_table(model->state_of(row, place));
        return eval();
      }
      row = filled;
      use_table();
      entry = measure_run(column(), row, pin_bits);  // which may yet grow, so is not kept
      next_new_row = entry.row(pin_bits);
      new_cycles += entry.cycles();
      untabled_steps += entry.cycles();
    }
    answer = entry.answer(pin_bits);
  }

  bool is_deaf(int64_t now) const { return now < coasts_until && entry.is_deaf(); }

  // Zero where its state has none.
  uint32_t row_at(int64_t now) const {
    return now >= coasts_until ? row * !stepper : entry.is_deaf() ? 0 : row_at_zero + now;
  }

  // Only in the plain sheet has each state one row, and each row one state.
  uint32_t plain_row_at(int64_t now) const {
    return place.sheet && place.sheet->fold.stride ? 0 : row_at(now);
  }

  void stop_coasting(int64_t now) {
    if (is_deaf(now))
      load(state(now));
    else if (now < coasts_until)
      row = row_at_zero + now;
    coasts_until = 0;
  }

  Words state(int64_t now) const {
    if (!is_deaf(now))
      return stepper ? stepper->saved() : model ? model->state_of(row_at(now), place) : Words();
    const int64_t began = coasts_until - entry.cycles();
    if (!follower) follower = std::make_unique<Machine>(*model->logic);
    if (followed_until <= began || followed_until > now) {
      follower->load(model->state_of(row_at_zero + began, place).data());
      followed_until = began;
    }
    for (; followed_until < now; ++followed_until) {
      follower->eval();
      follower->commit(0);
    }
    return follower->saved();
  }

  void load(const Words& state) {
    if (stepper)
      stepper->load(state);
    else if ((row = model->row_of(state, place)))
      use_table();
    else
      leave_table(state);
  }

  // Returns what runs its slice from a state, with no table.
  std::unique_ptr<Stepper> stepper_from(const Words& state) const {
    const Logic& logic = *model->logic;
    if (may_foresee && !logic.double_clock)
      return std::make_unique<Forecast>(logic, state, 1 + more_inputs.size());
    auto machine = std::make_unique<Machine>(logic);
    machine->load(state.data());
    return machine;
  }

  // For when the table has no room.
  void leave_table(const Words& state) {
    stepper = stepper_from(state);
    cells = nullptr;
  }
};
