// Shows for how many periods a node goes on alike while its counters move by the same amounts.
//
// A period starts in the state s and ends in s + d. The node's program is run through it once, with
// each value as a line, v + k * slope, which is what it would be had the period started in
// s + k * d. Each operation says up to which k its result keeps to a line: a sum until it wraps,
// a comparison until it flips. Nothing is assumed, so what follows from it is as sure as stepping.
#pragma once

#include "probes.h"
#include "program.h"

class Trend {
 public:
  // The period is `pins` until `end_cycle`. Returns how many more repeat its outputs and its
  // change of state, given the same inputs; or less than `wanted`, as soon as that is clear.
  static int64_t periods(const Logic& logic, const Words& from, const Words& to,
                         const std::vector<PinChange>& pins, int64_t end_cycle, int64_t wanted) {
    const size_t registers = logic.program.register_slots;
    if (logic.double_clock || !std::equal(from.begin() + registers, from.end(), &to[0] + registers))
      return 0;
    Trend trend(logic, from, to);
    for (size_t i = 0; i < pins.size(); ++i) {
      const int64_t until = i + 1 < pins.size() ? pins[i + 1].cycle : end_cycle;
      for (int64_t cycle = pins[i].cycle; cycle < until; ++cycle) {
        const bool has_changed = trend.step(pins[i].inputs);
        if (trend.until_ < wanted) return 0;
        if (!has_changed) break;
      }
    }
    for (size_t i = 0; i < registers; ++i)
      if (trend.lines_[i].value != to[i] || trend.lines_[i].slope != to[i] - from[i]) return 0;
    return trend.until_;
  }

 private:
  using Wide = __int128;

  // Is value + k * slope, modulo 2^64, for each k from 0 to `until`.
  struct Line {
    uint64_t value = 0, slope = 0;
    int64_t until = kNever;

    int64_t level_until() const { return slope ? 0 : until; }
    bool is(uint64_t constant) const { return !slope && value == constant; }
  };

  Trend(const Logic& logic, const Words& from, const Words& to)
      : logic_(logic), machine_(logic), next_(logic.program.register_slots) {
    machine_.load(from.data());
    for (uint64_t value : logic.program.slots) lines_.push_back({value});
    for (size_t i = 0; i < next_.size(); ++i) lines_[i] = {from[i], to[i] - from[i]};
  }

  // Runs a cycle. The machine works out the values, and this their slopes.
  bool step(uint64_t inputs) {
    const Program& program = logic_.program;
    machine_.in[0] = inputs;
    machine_.eval();
    bool has_changed = machine_.commit(0);
    for (int64_t slot : {program.state_slots, program.state_slots + 1})  // control and inputs
      lines_[slot].value = machine_.state[slot];
    for (const auto* steps : {&logic_.output_steps, &logic_.state_steps})
      for (const Logic::Step& step : *steps) {
        const Line line = line_of(step);
        lines_[step.target] = {machine_.state[step.target], line.slope, line.until};
      }
    for (int64_t slot : program.outputs) limit(lines_[slot].level_until());
    for (const Write& write : program.writes) {
      limit(lines_[write.enables].level_until());
      if (lines_[write.enables].value)
        limit(std::min(lines_[write.address].level_until(), lines_[write.data].level_until()));
    }
    for (size_t i = 0; i < next_.size(); ++i) next_[i] = lines_[program.next_registers[i]];
    for (size_t i = 0; i < next_.size(); ++i) {
      limit(next_[i].until);
      has_changed |= std::exchange(lines_[i], next_[i]).slope != next_[i].slope;
    }
    return has_changed;
  }

  void limit(int64_t until) { until_ = std::min(until_, until); }

  // Returns the last k at which value + k * slope is still from `low` to `high`, as it is at 0.
  static int64_t stays(Wide value, Wide slope, Wide low, Wide high) {
    if (!slope) return kNever;
    return std::min<Wide>(slope > 0 ? (high - value) / slope : (value - low) / -slope, kNever);
  }

  // Returns the low bits of a line, for as long as they do not wrap.
  static Line cut(const Line& line, int bits) {
    if (!bits) return {};
    const uint64_t value = line.value & low_bits(bits);
    const int64_t slope = int64_t(line.slope << (64 - bits)) >> (64 - bits);
    return {value, uint64_t(slope), std::min(line.until, stays(value, slope, 0, low_bits(bits)))};
  }

  // Returns some bits of a line, for as long as no carry enters or leaves them.
  static Line field(const Line& line, int first, int bits) {
    const Line below = cut(line, first);
    const int64_t until = std::min(line.until, below.until);
    return cut({line.value >> first, (line.slope - below.slope) >> first, until}, bits);
  }

  // Returns until when a - b stays on its side of the gap between `edge` - 1 and `edge`.
  static int64_t keeps_side(const Line& first, const Line& second, int edge) {
    const Line a = cut(first, 64), b = cut(second, 64);
    const Wide gap = Wide{a.value} - b.value, far = Wide{1} << 126;
    const Wide slope = Wide{int64_t(a.slope)} - int64_t(b.slope);
    const int64_t until =
        gap < edge ? stays(gap, slope, -far, edge - 1) : stays(gap, slope, edge, far);
    return std::min({a.until, b.until, until});
  }

  // Returns the slope of a step's result, and until when that holds.
  Line line_of(const Logic::Step& step) const {
    const Line &a = lines_[step.a], &b = lines_[step.b];
    const int64_t until = std::min(a.until, b.until);
    const int bits = __builtin_popcountll(step.mask);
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
        const Line &select = lines_[step.c], chosen = cut(select.value ? b : a, bits);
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
  Machine machine_;
  std::vector<Line> lines_, next_;  // by slot, and by register
  int64_t until_ = kNever;
};
