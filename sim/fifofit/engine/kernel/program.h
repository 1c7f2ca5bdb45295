// Runs a slice's program. slices/program.py explains its parts.
#pragma once

#include <algorithm>

#include "wire.h"

using Words = std::vector<uint64_t>;

constexpr int kResetCycles = 16;
constexpr size_t whole_words(size_t bits) { return (bits + 63) / 64; }
constexpr uint64_t low_bits(int count) { return count < 64 ? (uint64_t{1} << count) - 1 : ~0ull; }

// Anything that answers inputs, and moves on a cycle at a time.
struct Stepper {
  // Sets `out` from `in` and the state.
  virtual void eval() = 0;
  // Ends the cycle that was last evaluated. Returns whether the state may have changed.
  virtual bool commit(uint64_t moved_ports) = 0;
  // A period of `cycles` has led here from another state. Returns how many more, with the same
  // inputs, are sure to give the same outputs and to add the same to each word of the state.
  virtual int64_t periods_alike(const Words& before, int64_t cycles) const { return 0; }
  virtual ~Stepper() = default;

  bool is_in(const Words& other) const { return std::equal(other.begin(), other.end(), state); }
  Words saved() const { return Words(state, state + state_words); }

  uint64_t* in = nullptr;
  Words out;
  uint64_t* state = nullptr;  // all that the future depends on, unless `hidden`
  size_t state_words = 0;
  bool hidden = false, in_reset = false, has_finished = false;
};

// A program in the form in which it runs fastest.
struct Logic {
  struct Step {
    uint64_t mask;
    uint32_t target, a, b, c, code;
  };

  Logic(Program from, bool double_clock) : program(std::move(from)), double_clock(double_clock) {
    for (auto [ops, steps] : {std::pair{&program.output_ops, &output_steps},
                              std::pair{&program.state_ops, &state_steps}})
      for (const Op& op : std::exchange(*ops, {}))
        steps->push_back({uint64_t(op.mask), uint32_t(op.target), uint32_t(op.a), uint32_t(op.b),
                          uint32_t(op.c), uint32_t(op.code)});
  }

  Program program;
  const bool double_clock;
  std::vector<Step> output_steps, state_steps;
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
      run(logic_.output_steps);
      clock();
      is_midway_ = true;
    }
    control |= kTick;
    run(logic_.output_steps);
    for (size_t i = 0; i < out.size(); ++i) out[i] = slots_[program_.outputs[i]];
  }

  bool commit(uint64_t) override {
    const bool changed = clock();
    return std::exchange(is_midway_, false) ? !is_in(before_) : changed;
  }

 private:
  bool clock() {
    run(logic_.state_steps);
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
    return changed;
  }

  uint64_t read(const Memory& memory, uint64_t address) const {
    const uint64_t at = address * memory.word_bits;
    return address < uint64_t(memory.words) ? slots_[memory.first_slot + at / 64] >> at % 64 : 0;
  }

  static uint64_t power(uint64_t base, uint64_t exponent) {
    uint64_t result = 1;
    for (; exponent; exponent /= 2, base *= base) result *= exponent % 2 ? base : 1;
    return result;
  }

  void run(const std::vector<Logic::Step>& steps) {
    uint64_t* const s = slots_.data();
    for (const Logic::Step& step : steps) {
      const uint64_t a = s[step.a], b = s[step.b];
      uint64_t y = 0;
      // clang-format off
      switch (step.code) {
        case kField: s[step.target] = a | ((b << step.c | b >> (-step.c & 63)) & step.mask); continue;
        case kSpread: s[step.target] = a | (-(b >> step.c & 1) & step.mask); continue;
        case kAnd: y = a & b; break;
        case kOr: y = a | b; break;
        case kXor: y = a ^ b; break;
        case kXnor: y = ~(a ^ b); break;
        case kAdd: y = a + b; break;
        case kSubtract: y = a - b; break;
        case kMultiply: y = a * b; break;
        case kDivide: y = b ? a / b : 0; break;
        case kModulo: y = b ? a % b : 0; break;
        case kPower: y = power(a, b); break;
        case kEqual: y = a == b; break;
        case kUnequal: y = a != b; break;
        case kLess: y = a < b; break;
        case kAtMost: y = a <= b; break;
        case kShiftLeft: y = b < 64 ? a << b : 0; break;
        case kShiftRight: y = b < 64 ? a >> b : 0; break;
        case kParity: y = __builtin_parityll(a); break;
        case kChoose: y = a ^ ((a ^ b) & -uint64_t{s[step.c] != 0}); break;
        case kRead: y = read(program_.memories[step.c], a); break;
        default: __builtin_unreachable();
      }
      // clang-format on
      s[step.target] = y & step.mask;
    }
  }

  const Logic& logic_;
  const Program& program_;
  Words slots_, next_, before_;
  bool is_midway_ = false;
};
