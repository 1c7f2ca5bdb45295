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
  struct Step {
    uint64_t mask;
    uint32_t target, a, b, c, code;
    uint32_t alike;  // how many steps from here on have this code
  };

  Logic(Program from, bool double_clock)
      : program(std::move(from)),
        double_clock(double_clock),
        output_steps(in_batches(std::exchange(program.output_ops, {}), program.slots.size())),
        state_steps(in_batches(std::exchange(program.state_ops, {}), program.slots.size())),
        readers(program.slots.size()) {
    for (uint32_t i = 0; i < ops(); ++i)
      for (uint32_t slot : {step(i).a, step(i).b, step(i).code == kChoose ? step(i).c : step(i).a})
        readers[slot].push_back(i);
  }

  size_t ops() const { return output_steps.size() + state_steps.size(); }
  const Step& step(size_t number) const {
    const size_t outputs = output_steps.size();
    return number < outputs ? output_steps[number] : state_steps[number - outputs];
  }

  Program program;
  const bool double_clock;
  const std::vector<Step> output_steps, state_steps;
  std::vector<std::vector<uint32_t>> readers;  // by slot: the numbers of steps

 private:
  // Puts together operations of one code that wait for no other, as a loop over those needs no
  // dispatch. The code that has the most of them goes next.
  static std::vector<Step> in_batches(const std::vector<Op>& ops, size_t slots) {
    std::vector<int> maker(slots, -1), awaited(ops.size());
    std::vector<std::vector<int>> readers(ops.size()), ready(kRead + 1);
    for (size_t i = 0; i < ops.size(); ++i) {
      const Op& op = ops[i];
      for (int64_t slot : {op.a, op.b, op.code == kChoose ? op.c : op.a})
        if (maker[slot] >= 0) {
          readers[maker[slot]].push_back(i);
          ++awaited[i];
        }
      maker[op.target] = i;
      if (!awaited[i]) ready[op.code].push_back(i);
    }
    std::vector<Step> steps;
    while (steps.size() < ops.size()) {
      auto& batch = *std::max_element(ready.begin(), ready.end(),
                                      [](auto& a, auto& b) { return a.size() < b.size(); });
      for (size_t i = 0; i < batch.size(); ++i)  // which grows, by those that only it held up
        for (int reader : readers[batch[i]])
          if (!--awaited[reader]) ready[ops[reader].code].push_back(reader);
      uint32_t alike = batch.size();
      for (int index : std::exchange(batch, {})) {
        const Op& op = ops[index];
        steps.push_back({uint64_t(op.mask), uint32_t(op.target), uint32_t(op.a), uint32_t(op.b),
                         uint32_t(op.c), uint32_t(op.code), alike--});
      }
    }
    return steps;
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

  // The two halves of a clock edge. Between them, each slot holds its value for the cycle.
  void settle() { run(logic_.state_steps); }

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
    return changed;
  }

 private:
  bool clock() {
    settle();
    return latch();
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
    for (const Logic::Step *step = steps.data(), *last = step + steps.size(); step != last;) {
      const Logic::Step* const end = step + step->alike;
#define EACH(result)                                                  \
  do {                                                                \
    const uint64_t a = s[step->a], b = s[step->b], mask = step->mask; \
    s[step->target] = (result);                                       \
  } while (++step != end);                                            \
  break
      // clang-format off
      switch (step->code) {
        case kField: EACH(a | ((b << step->c | b >> (-step->c & 63)) & mask));
        case kSpread: EACH(a | (-(b >> step->c & 1) & mask));
        case kAnd: EACH((a & b) & mask);
        case kOr: EACH((a | b) & mask);
        case kXor: EACH((a ^ b) & mask);
        case kXnor: EACH(~(a ^ b) & mask);
        case kAdd: EACH((a + b) & mask);
        case kSubtract: EACH((a - b) & mask);
        case kMultiply: EACH((a * b) & mask);
        case kDivide: EACH((b ? a / b : 0) & mask);
        case kModulo: EACH((b ? a % b : 0) & mask);
        case kPower: EACH(power(a, b) & mask);
        case kEqual: EACH((a == b) & mask);
        case kUnequal: EACH((a != b) & mask);
        case kLess: EACH((a < b) & mask);
        case kAtMost: EACH((a <= b) & mask);
        case kShiftLeft: EACH((b < 64 ? a << b : 0) & mask);
        case kShiftRight: EACH((b < 64 ? a >> b : 0) & mask);
        case kParity: EACH(__builtin_parityll(a) & mask);
        case kChoose: EACH((a ^ ((a ^ b) & -uint64_t{s[step->c] != 0})) & mask);
        case kRead: EACH(read(program_.memories[step->c], a) & mask);
        default: __builtin_unreachable();
      }
        // clang-format on
#undef EACH
    }
  }

  const Logic& logic_;
  const Program& program_;
  Words slots_, next_, before_;
  bool is_midway_ = false;
};
