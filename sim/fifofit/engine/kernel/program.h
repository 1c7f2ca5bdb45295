// Runs a slice's program.
#pragma once

#include "native.h"

constexpr int kResetCycles = 16;
constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
constexpr size_t whole_words(size_t bits) { return (bits + 63) / 64; }
constexpr uint64_t low_bits(int count) { return count < 64 ? (uint64_t{1} << count) - 1 : ~0ull; }

// Anything that answers inputs, and moves on a cycle at a time.
struct Stepper {
  // Sets `out` from `in` and the state.
  virtual void eval() = 0;
  // Ends the cycle that was last evaluated. Returns whether the state may have changed.
  virtual bool commit(uint64_t moved_ports) = 0;
  // A period of `cycles` and `words` has led here from another state. Returns how many more, with
  // the same inputs, are sure to give the same outputs and to add the same to each word of state.
  virtual int64_t periods_alike(const Words& before, int64_t cycles, int64_t words) const {
    return 0;
  }
  // Brings `state` up to date.
  virtual void catch_up() {}
  virtual void load(const Words& other) { std::copy(other.begin(), other.end(), state); }
  virtual ~Stepper() = default;

  bool is_in(const Words& other) {
    catch_up();
    return std::equal(other.begin(), other.end(), state);
  }
  Words saved() {
    catch_up();
    return Words(state, state + state_words);
  }

  uint64_t* in = nullptr;
  Words out;
  uint64_t* state = nullptr;  // all that the future depends on, unless `hidden`
  size_t state_words = 0;
  bool hidden = false, in_reset = false, has_finished = false;
};

// A program in the form in which it runs fastest.
struct Logic {
  Logic(Program from, const ModelSpec& spec)
      : Logic(std::move(from), spec.double_clock,
              Routine::possible_bits(from, std::max<size_t>(whole_words(spec.input_bits), 1))) {}

  size_t ops() const { return to_outputs.steps.size() + to_state.steps.size(); }
  const Step& step(size_t number) const {
    const size_t outputs = to_outputs.steps.size();
    return number < outputs ? to_outputs.steps[number] : to_state.steps[number - outputs];
  }

  Program program;
  const bool double_clock;
  const Routine to_outputs, to_state;
  std::vector<std::vector<uint32_t>> readers;  // by slot: the numbers of steps

 private:
  Logic(Program&& from, bool double_clock, Words possible)
      : program(std::move(from)),
        double_clock(double_clock),
        to_outputs(take(program.output_ops), program, possible),
        to_state(take(program.state_ops), program, possible),
        readers(program.slots.size()) {
    for (uint32_t i = 0; i < ops(); ++i)
      for (uint32_t slot : {step(i).a, step(i).b, step(i).code == kChoose ? step(i).c : step(i).a})
        readers[slot].push_back(i);
  }

  std::vector<Step> take(std::vector<Op>& ops) const {
    return in_batches(std::exchange(ops, {}), program.slots.size());
  }
};

class Machine final : public Stepper {
 public:
  explicit Machine(const Logic& logic)
      : logic_(logic),
        program_(logic.program),
        slots_(program_.slots.begin(), program_.slots.end()),
        next_(program_.register_slots) {
    state = slots_.data();
    state_words = program_.state_slots;
    in = state + state_words + 1;
    out.resize(program_.outputs.size());
  }

  void load(const uint64_t* from) {
    std::copy_n(from, state_words, state);
    is_midway_ = false;
  }

  void eval() override {
    uint64_t& control = state[state_words];
    control = in_reset ? kReset : 0;
    if (logic_.double_clock) {  // first the edge in the middle of the cycle
      if (is_midway_) load(before_.data());
      before_.assign(state, state + state_words);
      logic_.to_outputs.run(state);
      clock();
      is_midway_ = true;
    }
    control |= kTick;
    logic_.to_outputs.run(state);
    for (size_t i = 0; i < out.size(); ++i) out[i] = slots_[program_.outputs[i]];
  }

  bool commit(uint64_t) override { return clock(); }

  // For one word of inputs and of outputs.
  uint64_t answer(uint64_t inputs) {
    in[0] = inputs;
    eval();
    return out[0];
  }

  // Of the registers. A counter adds the same to it in each period.
  uint64_t linear_hash() const {
    uint64_t sum = 0;
    for (size_t i = 0; i < next_.size(); ++i) sum = (sum + state[i]) * kMixer;
    return sum;
  }

  // The two halves of a clock edge. Between them, each slot holds its value for the cycle.
  void settle() { logic_.to_state.run(state); }

  bool latch() {
    uint64_t changed = 0;
    for (const Write& write : program_.writes) {
      const Memory& memory = program_.memories[write.memory];
      const uint64_t address = slots_[write.address], at = address * memory.word_bits;
      if (!slots_[write.enables] || address >= uint64_t(memory.words)) continue;
      uint64_t& word = slots_[memory.first_slot + at / 64];
      const uint64_t flips = (word ^ slots_[write.data] << at % 64) & slots_[write.enables]
                                                                          << at % 64;
      word ^= flips;
      changed |= flips;
    }
    for (size_t i = 0; i < next_.size(); ++i) next_[i] = slots_[program_.next_registers[i]];
    for (size_t i = 0; i < next_.size(); ++i)
      changed |= std::exchange(slots_[i], next_[i]) ^ next_[i];
    return std::exchange(is_midway_, false) ? !is_in(before_) : changed;
  }

 private:
  bool clock() {
    settle();
    return latch();
  }

  const Logic& logic_;
  const Program& program_;
  Words slots_, next_, before_;
  bool is_midway_ = false;
};
