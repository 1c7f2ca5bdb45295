// The states that a node has been in, and the table of its steps from them.
//
// A row stands for one state in each leaf of the sheet's fold. A step is kept only if a Trend shows
// that it is the same in all of them. The plain sheet has one leaf, and takes any state.
#pragma once

#include <memory>

#include "fold.h"
#include "influence.h"
#include "states.h"
#include "table.h"

// Bytes that all tables together may still take.
inline std::atomic<int64_t> table_bytes_left{0};

class Sheet {
 public:
  Sheet(const Logic& logic, const ModelSpec& spec, Fold from)
      : fold(std::move(from)),
        logic_(logic),
        port_mask_(low_bits(spec.ports)),
        pin_bits_(std::max(spec.input_bits, spec.output_bits)),
        words_(logic.program.state_slots),
        trend_(logic, fold.drift),
        influence_(logic, spec.input_bits),
        states_(words_) {
    grow(states_.capacity());
  }

  ~Sheet() { table_bytes_left += table_bytes_; }

  // Returns zero if there is no room.
  uint32_t row_of(const Words& state, int64_t leaf) {
    return intern(leaf ? fold.moved(state, -leaf * fold.leaf_periods).data() : state.data());
  }

  Words state_of(uint32_t row, int64_t leaf) const {
    return fold.moved(Words(states_[row], states_[row] + words_), leaf * fold.leaf_periods);
  }

  // Works out a cell and up to `cycles` - 1 more of its run, as it is faster to look up several new
  // states together. Returns false if there is no room, or the leaves differ in it.
  bool fill(const uint32_t start, uint32_t inputs, int cycles) {
    const auto cell = [&]() -> Cell& { return table.column(inputs)[start]; };
    if (cell().get().is_empty() && !fill_deaf(start, inputs)) fill_run(start, inputs, cycles);
    if (cell().get().is_empty()) cell().set(Entry::unknowable());
    return cell().get().is_known();
  }

  int64_t worked_cycles() const { return trend_.steps; }

  const Fold fold;
  Table table;

 private:
  static constexpr int kFewestDeafCycles = 4;
  // Most entries of a wide row stay empty, and a memory's states seldom come again. So past this,
  // such a table costs more than it saves.
  static constexpr int64_t kNarrowPinBits = 4, kMostWideBytes = 16 << 20;

  const uint64_t* state() const { return trend_.machine().state; }
  uint32_t eval(uint64_t inputs) {
    trend_.eval(&inputs, 1);
    return trend_.machine().out[0];
  }
  int64_t periods() const { return fold.last_leaf * fold.leaf_periods; }
  bool holds_in_every_leaf() const { return trend_.until == periods() && trend_.keeps_drift(); }

  // The first column has each deaf entry, for the others to copy.
  bool fill_deaf(const uint32_t start, uint32_t inputs) {
    Entry entry = table.column(0)[start].get();
    if (entry.is_empty() && !logic_.double_clock) entry = deaf_entry(start);
    if (!entry.is_known() || !entry.is_deaf()) return false;
    for (const uint32_t column : {0u, inputs}) table.column(column)[start].set(entry);
    return true;
  }

  Entry deaf_entry(const uint32_t start) {
    trend_.start(states_[start], periods());
    const uint32_t answer = trend_.machine().answer(0);
    if (answer & port_mask_) return {};
    const auto varies = [this](uint32_t slot) { return trend_.varies(slot); };
    uint32_t cycles = 0;
    for (; cycles < Entry::kMostCycles && eval(0) == answer; ++cycles) {
      if (!influence_.is_deaf(trend_.machine(), varies)) break;
      if (!trend_.commit() || states_.is(start, state())) return {};  // see measure_run
    }
    const uint32_t row = cycles < kFewestDeafCycles || !holds_in_every_leaf() ? 0 : intern(state());
    return row ? Entry(row, answer, pin_bits_, cycles, true) : Entry();
  }

  void fill_run(const uint32_t start, uint32_t inputs, int cycles) {
    ahead_.resize(words_ * cycles);
    trend_.start(states_[start], periods());
    uint32_t answer = 0;
    int steps = 0;
    for (bool changes = true; changes && steps < cycles && !fold.leaf_of(state()); ++steps) {
      const uint32_t own = eval(inputs);
      if (steps && own != answer) break;
      answer = own;
      changes = trend_.commit();
      if (!holds_in_every_leaf()) break;
      std::copy_n(state(), words_, &ahead_[steps * words_]);
      if (!states_.is(start + steps + 1, state())) states_.prefetch(state());
    }
    uint32_t row = start;
    for (int step = 0; step < steps && !table.column(inputs)[row].get().is_known(); ++step) {
      const uint64_t* const next_state = ahead_.data() + step * words_;
      const uint32_t next = states_.is(row + 1, next_state) ? row + 1 : intern(next_state);
      if (!next) break;
      table.column(inputs)[std::exchange(row, next)].set({next, answer, pin_bits_, 0});
    }
  }

  uint32_t intern(const uint64_t* state) {
    uint32_t row = table.cells ? states_.intern(state) : 0;
    if (!row && table.cells && grow(2 * size_t{states_.capacity()})) row = states_.intern(state);
    return row;
  }

  bool grow(size_t capacity) {
    const size_t entries = capacity << pin_bits_;
    const int64_t bytes = 4 * entries + 8 * capacity * (words_ + 1);
    // No table takes more than it leaves, so that one long counter does not starve the rest.
    if (entries > Entry::kMostCells || bytes > table_bytes_left) return false;
    const bool has_memory = logic_.program.state_slots > logic_.program.register_slots;
    if ((pin_bits_ > kNarrowPinBits || has_memory) && bytes > kMostWideBytes) return false;
    table_bytes_left -= bytes - std::exchange(table_bytes_, bytes);
    Cell* const cells = static_cast<Cell*>(std::calloc(entries, sizeof(Cell)));
    if (!cells) throw std::bad_alloc();
    const Table larger{{cells, std::free}, __builtin_ctzll(capacity)};
    for (uint32_t inputs = 0; table.cells && !(inputs >> pin_bits_); ++inputs) {
      const Cell* const from = table.column(inputs);
      Cell* const to = larger.column(inputs);
      for (uint32_t row = 1; row < states_.end(); ++row)  // pages with no entry stay untouched
        if (const Entry entry = from[row].get(); entry.is_known()) to[row].set(entry);
    }
    table = larger;
    states_.reserve(capacity);
    return true;
  }

  const Logic& logic_;
  const uint64_t port_mask_;
  const int pin_bits_;
  const size_t words_;
  Trend trend_;
  Influence influence_;
  States states_;
  Words ahead_;  // the states of the run that is being filled
  int64_t table_bytes_ = 0;
};
