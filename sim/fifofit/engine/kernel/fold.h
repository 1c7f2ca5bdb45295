// Cuts a node's work into leaves: stretches that differ only in what counts them.
//
// A node that counts the words of a long frame is never in the same state twice, and no table holds
// them all. But a period later, as in the next line of an image, its state is greater by a constant
// `drift`. A leaf is one period or a few, and a fold takes the states of all leaves to the first.
#pragma once

#include <optional>

#include "periods.h"
#include "trend.h"

struct Fold {
  // Returns the leaf that a state belongs to, or less than zero.
  int64_t leaf_of(const uint64_t* state) const {
    if (!stride) return 0;
    const uint64_t ahead = value_of(counter, state) - origin;
    const uint64_t leaf = ((stride > 0 ? ahead : -ahead) & low_bits(counter.width_bits)) /
                          std::abs(stride * leaf_periods);
    return leaf <= uint64_t(last_leaf) ? leaf : -1;
  }

  Words moved(Words state, int64_t periods) const {
    for (size_t i = 0; i < drift.size(); ++i) state[i] += periods * drift[i];
    return state;
  }

  // Steps in leaves up to `leaf` led from one state to another. Returns how often they can be taken
  // again before the leaves run out, or less than zero if the two are not whole periods apart.
  int64_t repeats(const Words& from, const Words& to, int64_t leaf) const {
    const int64_t periods = stride ? gain_of(counter, from.data(), to.data()) / stride : 0;
    return periods > 0 && moved(from, periods) == to ? (last_leaf - leaf) * leaf_periods / periods
                                                     : -1;
  }

  static uint64_t value_of(const Register& each, const uint64_t* state) {
    return state[each.slot] >> each.first_bit & low_bits(each.width_bits);
  }
  static int64_t gain_of(const Register& each, const uint64_t* from, const uint64_t* to) {
    const int spare = 64 - each.width_bits;
    return int64_t((value_of(each, to) - value_of(each, from)) << spare) >> spare;
  }

  Words drift;  // by slot of registers
  int64_t leaf_periods = 1, last_leaf = 0;
  // One register tells the leaves apart. It is at `origin` in the first, and a period adds
  // `stride`.
  Register counter{};
  uint64_t origin = 0;
  int64_t stride = 0;
};

// Runs a node alone from a state, with constant inputs. What it finds is a guess at where its steps
// are alike: a sheet shows that for each step before it keeps one.
class FoldFinder {
 public:
  FoldFinder(const Logic& logic, const Words& state, uint64_t inputs)
      : logic_(logic), machine_(logic), inputs_(inputs) {
    machine_.load(state.data());
    machine_.in[0] = inputs;
  }

  // Returns a fold that spans several times as many cycles as it took to find.
  std::optional<Fold> within(int64_t cycles) {
    int64_t period = last_period(keys_of(cycles));
    const Words from = machine_.saved();
    Fold fold = drift_in(period);
    // A comparison may leave out a counter's lowest bits, and then sees a line only in longer ones.
    for (int doubled = 0; fold.stride && doubled <= kMostDoublings; ++doubled) {
      // The outermost are left out, as stalls let one counter run ahead of another.
      const int64_t before = periods_alike(fold, from, period, -1) - 1;
      const int64_t periods = before + periods_alike(fold, from, period, 1);
      // A power of two is likelier than another number to divide a line.
      while (fold.leaf_periods * period < kShortestLeaf) fold.leaf_periods *= 2;
      fold.last_leaf = periods / fold.leaf_periods - 1;
      fold.origin = Fold::value_of(fold.counter, fold.moved(from, -before).data());
      if (fold.last_leaf >= kFewestLeaves && periods * period >= kLeastGain * cycles) return fold;
      if (periods >= kFewestLeaves) break;
      fold.drift = fold.moved(fold.drift, 1);
      fold.stride *= 2;
      period *= 2;
    }
    return {};
  }

 private:
  // The end of a leaf costs as much as some dozen steps by the table.
  static constexpr int64_t kShortestLeaf = 512, kFewestLeaves = 4, kLeastGain = 2;
  static constexpr int kMostDoublings = 3;

  Words keys_of(int64_t cycles) {
    Words keys;
    for (uint64_t sum = 0; cycles--;) {
      machine_.eval();
      if (!machine_.commit(0)) return {};
      const uint64_t before = std::exchange(sum, machine_.linear_hash());
      keys.push_back(sum - before);
    }
    return keys;
  }

  // Steps through a period. The fold has no stride if no register counts on.
  Fold drift_in(int64_t period) {
    const auto& registers = logic_.program.registers;
    const Words from = machine_.saved();
    std::vector<int64_t> turns(registers.size()), gains(registers.size());
    for (Words before = from; period--;) {
      std::copy_n(machine_.state, before.size(), before.begin());
      machine_.eval();
      machine_.commit(0);
      for (size_t i = 0; i < registers.size(); ++i)
        if (const int64_t gain = Fold::gain_of(registers[i], before.data(), machine_.state))
          turns[i] += (std::exchange(gains[i], gain) < 0) != (gain < 0);
    }
    Fold fold{Words(logic_.program.register_slots)};
    for (size_t i = 0; i < fold.drift.size(); ++i) fold.drift[i] = machine_.state[i] - from[i];
    // A counter that goes to and fro would cross into another leaf, and back, again and again.
    int64_t fewest = kNever;
    for (size_t i = 0; i < registers.size(); ++i)
      if (const int64_t gain = Fold::gain_of(registers[i], from.data(), machine_.state);
          gain && turns[i] < fewest) {
        fewest = turns[i];
        fold.counter = registers[i];
        fold.stride = gain;
      }
    return machine_.is_in(fold.moved(from, 1)) ? fold : Fold();
  }

  int64_t periods_alike(const Fold& fold, const Words& from, int64_t cycles, int way) const {
    Trend trend(logic_, fold.moved(Words(fold.drift.size()), way));
    trend.start(from.data(), kNever / 2 / cycles);
    for (; cycles && trend.until > 1; --cycles) {
      trend.eval(&inputs_, 1);
      trend.commit();
    }
    return !cycles && trend.keeps_drift() ? trend.until : 0;
  }

  const Logic& logic_;
  Machine machine_;
  const uint64_t inputs_;
};
