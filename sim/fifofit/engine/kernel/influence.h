// Shows that a node is deaf in a cycle: no input can change its outputs or its next state.
//
// Every input bit is taken as unknown, and only the steps that read an unknown bit are looked at.
// In a node that is busy with itself, its state masks them within a gate or two.
#pragma once

#include "program.h"

class Influence {
 public:
  Influence(const Logic& logic, size_t input_bits)
      : logic_(logic),
        inputs_(low_bits(input_bits)),
        unknown_(logic.program.slots.size()),
        is_result_(logic.program.slots.size()),
        due_(whole_words(logic.ops())) {
    const Program& program = logic.program;
    for (int64_t slot : program.outputs) is_result_[slot] = true;
    for (int64_t slot : program.next_registers) is_result_[slot] = true;
    for (const Write& write : program.writes)
      for (int64_t slot : {write.address, write.data, write.enables}) is_result_[slot] = true;
  }

  // The machine has settled, with any inputs, which fit one word. The value of a slot that `varies`
  // is not relied on.
  template <class Varies>
  bool is_deaf(const Machine& machine, Varies varies) {
    for (uint32_t slot : set_) unknown_[slot] = 0;
    set_.clear();
    std::fill(due_.begin(), due_.end(), 0);
    if (spreads_to_result(machine.in - machine.state, inputs_)) return false;
    for (size_t word = 0; word < due_.size(); ++word)
      while (const uint64_t due = due_[word]) {
        const Step& step = logic_.step(64 * word + __builtin_ctzll(due));
        due_[word] &= due - 1;
        if (spreads_to_result(step.target, unknown_bits(step, machine.state, varies))) return false;
      }
    return true;
  }

 private:
  bool spreads_to_result(uint32_t slot, uint64_t bits) {
    if (!bits) return false;
    unknown_[slot] = bits;
    set_.push_back(slot);
    for (uint32_t reader : logic_.readers[slot]) due_[reader / 64] |= uint64_t{1} << reader % 64;
    return is_result_[slot];
  }

  template <class Varies>
  [[gnu::always_inline]] uint64_t unknown_bits(const Step& step, const uint64_t* values,
                                               Varies varies) const {
    const uint64_t a = values[step.a], b = values[step.b], mask = step.mask;
    const uint64_t in_a = unknown_[step.a], in_b = unknown_[step.b];
    const uint64_t any_a = in_a | -uint64_t{varies(step.a)},
                   any_b = in_b | -uint64_t{varies(step.b)};
    switch (step.code) {
      case kField:
        return in_a | ((in_b << step.c | in_b >> (-step.c & 63)) & mask);
      case kSpread:
        return in_a | (-(in_b >> step.c & 1) & mask);
      case kAnd:
        return ((in_a & (b | any_b)) | (in_b & (a | any_a))) & mask;
      case kOr:
        return ((in_a & (~b | any_b)) | (in_b & (~a | any_a))) & mask;
      case kXor:
      case kXnor:
        return (in_a | in_b) & mask;
      case kEqual:
      case kUnequal:
        return (a ^ b) & ~(any_a | any_b) ? 0 : mask;
      case kChoose:
        if (!varies(step.c) && values[step.c] & ~unknown_[step.c]) return in_b & mask;
        if (unknown_[step.c]) return (any_a | any_b | (a ^ b)) & mask;
        return (varies(step.c) ? in_a | in_b : in_a) & mask;
    }
    return mask;
  }

  const Logic& logic_;
  const uint64_t inputs_;
  Words unknown_;  // by slot: the bits that the inputs may change
  std::vector<char> is_result_;
  Words due_;  // a set of steps
  std::vector<uint32_t> set_;
};
