// Shows for how many periods a node goes on alike while its counters move by the same amounts.
//
// A period starts in the state s and ends in s + d. The node's program is run through it once, with
// each value as a line, v + k * slope, which is what it would be had the period started in
// s + k * d. Each operation says up to which k its result keeps to a line: a sum until it wraps,
// a comparison until it flips. Nothing is assumed, so what follows from it is as sure as stepping.
#pragma once

#include "program.h"

class Trend {
 public:
  // `drift` is d, by slot of registers.
  Trend(const Logic& logic, Words drift)
      : logic_(logic),
        drift_(std::move(drift)),
        machine_(logic),
        courses_(logic.program.slots.size()),
        due_(whole_words(logic.ops())) {}

  // Starts a period that led from one state to another.
  Trend(const Logic& logic, const Words& from, const Words& to, int64_t most)
      : Trend(logic, Words(logic.program.register_slots)) {
    for (size_t i = 0; i < drift_.size(); ++i) drift_[i] = to[i] - from[i];
    const size_t memories = drift_.size();
    const bool keeps = std::equal(from.begin() + memories, from.end(), to.begin() + memories);
    start(from.data(), keeps && !logic.double_clock ? most : 0);
  }

  void start(const uint64_t* state, int64_t most) {
    machine_.load(state);
    slopes_ = drift_;
    until = most;
  }

  // These two are for each cycle of the period. The machine works out the values, and this their
  // slopes.
  void eval(const uint64_t* inputs, size_t words) {
    ++steps;
    for (size_t slot : set_) courses_[slot] = {};
    set_.clear();
    std::copy_n(inputs, words, machine_.in);
    machine_.eval();
    machine_.settle();
    for (size_t i = 0; i < slopes_.size(); ++i)
      if (slopes_[i]) set_course(i, {0, slopes_[i]});
    for (size_t word = 0; word < due_.size(); ++word)
      while (const uint64_t due = due_[word]) {
        const Step& step = logic_.step(64 * word + __builtin_ctzll(due));
        due_[word] &= due - 1;
        set_course(step.target, line_of(step));
      }
    for (int64_t slot : logic_.program.outputs) limit(line(slot).level_until());
  }

  // Returns whether the state changes, in this period or a later one.
  bool commit() {
    const Program& program = logic_.program;
    for (const Write& write : program.writes) {
      limit(line(write.enables).level_until());
      if (line(write.enables).value)
        limit(std::min(line(write.address).level_until(), line(write.data).level_until()));
    }
    bool has_turned = false;
    for (size_t i = 0; i < slopes_.size(); ++i) {
      const Course& next = courses_[program.next_registers[i]];
      limit(next.until);
      has_turned |= std::exchange(slopes_[i], next.slope) != next.slope;
    }
    return machine_.latch() || has_turned;
  }

  bool keeps_drift() const { return are_same(slopes_.data(), drift_.data(), drift_.size()); }

  // At the period's end, returns how many more repeat its outputs and its change of state, given
  // the same inputs.
  int64_t periods(const Words& to) const {
    return keeps_drift() && are_same(machine_.state, to.data(), drift_.size()) ? until : 0;
  }

  // Whether a slot's value in the cycle that was last evaluated may depend on k.
  bool varies(size_t slot) const { return courses_[slot].slope || courses_[slot].until < until; }

  Machine& machine() { return machine_; }
  const Machine& machine() const { return machine_; }

  int64_t until = 0;  // the most that `periods` can still return
  int64_t steps = 0;

 private:
  using Wide = __int128;

  // Is value + k * slope, modulo 2^64, for each k from 0 to `until`.
  struct Line {
    uint64_t value = 0, slope = 0;
    int64_t until = kNever;

    int64_t level_until() const { return slope ? 0 : until; }
    bool is(uint64_t constant) const { return !slope && value == constant; }
  };

  struct Course {
    uint64_t slope = 0;
    int64_t until = kNever;
  };

  Line line(size_t slot) const {
    return {machine_.state[slot], courses_[slot].slope, courses_[slot].until};
  }

  // Most values are level for as long as matters, and so is all that is made of them alone.
  void set_course(size_t slot, const Line& line) {
    if (!line.slope && line.until >= until) return;
    courses_[slot] = {line.slope, line.until};
    set_.push_back(slot);
    for (uint32_t reader : logic_.readers[slot]) due_[reader / 64] |= uint64_t{1} << reader % 64;
  }

  void limit(int64_t last) { until = std::min(until, last); }

  // Returns the last k, up to `until`, at which value + k * slope is still from `low` to `high`, as
  // it is at 0.
  int64_t stays(Wide value, Wide slope, Wide low, Wide high) const {
    if (const Wide last = value + until * slope; low <= last && last <= high) return until;
    return slope > 0 ? (high - value) / slope : (value - low) / -slope;
  }

  // Returns the low bits of a line, for as long as they do not wrap.
  Line cut(const Line& line, int bits) const {
    if (!bits) return {};
    const uint64_t value = line.value & low_bits(bits);
    if (!line.slope) return {value, 0, line.until};
    const int64_t slope = int64_t(line.slope << (64 - bits)) >> (64 - bits);
    return {value, uint64_t(slope), std::min(line.until, stays(value, slope, 0, low_bits(bits)))};
  }

  // Returns some bits of a line, for as long as no carry enters or leaves them.
  Line field(const Line& line, int first, int bits) const {
    const Line below = cut(line, first);
    const int64_t until = std::min(line.until, below.until);
    return cut({line.value >> first, (line.slope - below.slope) >> first, until}, bits);
  }

  // Returns until when a - b stays on its side of the gap between `edge` - 1 and `edge`.
  int64_t keeps_side(const Line& first, const Line& second, int edge) const {
    const Line a = cut(first, 64), b = cut(second, 64);
    const Wide gap = Wide{a.value} - b.value, far = Wide{1} << 126;
    const Wide slope = Wide{int64_t(a.slope)} - int64_t(b.slope);
    const int64_t until =
        gap < edge ? stays(gap, slope, -far, edge - 1) : stays(gap, slope, edge, far);
    return std::min({a.until, b.until, until});
  }

  // Returns the slope of a step's result, and until when that holds.
  Line line_of(const Step& step) const {
    const Line a = line(step.a), b = line(step.b);
    const int64_t until = std::min(a.until, b.until);
    const int bits = 64 - __builtin_clzll(step.mask) - __builtin_ctzll(step.mask);
    auto level = [](int64_t until) { return Line{0, 0, until}; };
    auto other_than = [&](const Line& constant) {
      const Line& other = &constant == &a ? b : a;
      return Line{other.value, other.slope, until};
    };
    switch (step.code) {
      case kField: {  // `a` has no bits under the mask, so the two add up
        const int place = __builtin_ctzll(step.mask);
        const Line taken = field(b, (place - step.c) & 63, bits);
        return {0, a.slope + (taken.slope << place), std::min(a.until, taken.until)};
      }
      case kSpread:
        return {0, a.slope, std::min(a.until, field(b, step.c, 1).level_until())};
      case kChoose: {
        const Line select = line(step.c), chosen = cut(select.value ? b : a, bits);
        return {0, chosen.slope, std::min(chosen.until, select.level_until())};
      }
      case kAdd:
        return cut({a.value + b.value, a.slope + b.slope, until}, bits);
      case kSubtract:
        return cut({a.value - b.value, a.slope - b.slope, until}, bits);
      case kMultiply:
        if (a.slope && b.slope) break;
        return cut({a.value * b.value, a.slope * b.value + b.slope * a.value, until}, bits);
      case kLess:
        return level(keeps_side(a, b, 0));
      case kAtMost:
        return level(keeps_side(a, b, 1));
      case kEqual:
      case kUnequal:
        return level(std::min(keeps_side(a, b, 0), keeps_side(a, b, 1)));
      case kAnd:
      case kOr: {
        const uint64_t decides = step.code == kAnd ? 0 : step.mask;
        if (a.is(decides) || b.is(decides))
          return level(std::max(a.is(decides) * a.until, b.is(decides) * b.until));
        for (const Line* each : {&a, &b})
          if (each->is(decides ^ step.mask)) return cut(other_than(*each), bits);
        break;
      }
      case kXnor:
        if (b.is(0)) return cut({~a.value, -a.slope, until}, bits);
        break;
    }
    return level(std::min(a.level_until(), b.level_until()));
  }

  const Logic& logic_;
  Words drift_;
  Machine machine_;
  std::vector<Course> courses_;  // by slot
  std::vector<size_t> set_;      // the slots whose course is not level for ever
  Words slopes_, due_;           // by register, and a set of steps
};
