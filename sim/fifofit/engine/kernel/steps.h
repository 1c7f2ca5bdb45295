// The operations of a slice, and what each means. slices/program.py explains their parts.
#pragma once

#include <algorithm>

#include "wire.h"

using Words = std::vector<uint64_t>;

// For a few words, for which `std::equal` would call a function.
inline bool are_same(const uint64_t* some, const uint64_t* others, size_t words) {
  uint64_t flips = 0;
  for (size_t i = 0; i < words; ++i) flips |= some[i] ^ others[i];
  return !flips;
}

struct Step {
  uint64_t mask;
  uint32_t target, a, b, c, code;
  uint32_t alike;  // how many steps from here on have this code
};

// Puts together operations of one code that wait for no other, as a loop over those needs no
// dispatch. The code that has the most of them goes next.
inline std::vector<Step> in_batches(const std::vector<Op>& ops, size_t slots) {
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

inline uint64_t power(uint64_t base, uint64_t exponent) {
  uint64_t result = 1;
  for (; exponent; exponent /= 2, base *= base) result *= exponent % 2 ? base : 1;
  return result;
}

inline uint64_t read(const Memory& memory, const uint64_t* slots, uint64_t address) {
  const uint64_t at = address * memory.word_bits;
  return address < uint64_t(memory.words) ? slots[memory.first_slot + at / 64] >> at % 64 : 0;
}

inline void interpret(const std::vector<Step>& steps, const Program& program, uint64_t* const s) {
  for (const Step *step = steps.data(), *last = step + steps.size(); step != last;) {
    const Step* const end = step + step->alike;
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
      case kRead: EACH(read(program.memories[step->c], s, a) & mask);
      default: __builtin_unreachable();
    }
      // clang-format on
#undef EACH
  }
}
