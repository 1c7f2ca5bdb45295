// The table of a node's steps: a column for each value of its inputs, and a row for each state.
//
// States are numbered as they are met, from 1, so a node that counts runs straight down a column.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

// For so many cycles with these inputs, a node gives this answer, and then it is at this row. Each
// of them but the last takes it to the next row. With zero cycles, one is meant, and more may hold.
//
// An entry that is deaf holds whatever the inputs do meanwhile, and the states within it have no
// rows. So a node that computes for long between its words needs few.
class Entry {
 public:
  static constexpr uint32_t kCellBits = 25, kMostCells = 1 << kCellBits, kMostCycles = 63;

  Entry() = default;
  // Neither the inputs nor the answer have more than `pin_bits`.
  constexpr Entry(uint32_t row, uint32_t answer, int pin_bits, uint32_t cycles, bool deaf = false)
      : bits_((cycles << 1 | deaf) << kCellBits | row << pin_bits | answer) {}

  // For a cell that was worked out in vain.
  static constexpr Entry unknowable() { return {0, 0, 0, 0, true}; }

  bool is_empty() const { return !bits_; }
  bool is_known() const { return bits_ & (kMostCells - 1); }
  bool is_deaf() const { return bits_ & kMostCells; }
  uint32_t cycles() const { return bits_ >> (kCellBits + 1); }
  uint32_t row(int pin_bits) const { return (bits_ & (kMostCells - 1)) >> pin_bits; }
  uint32_t answer(int pin_bits) const { return bits_ & ((1 << pin_bits) - 1); }

 private:
  uint32_t bits_ = 0;
};

// Threads need not take turns at one, as each entry that it ever has is true.
struct Cell {
  Entry get() const { return entry.load(std::memory_order_relaxed); }
  void set(Entry to) { entry.store(to, std::memory_order_relaxed); }

  std::atomic<Entry> entry;
};

struct Table {
  Cell* column(uint32_t inputs) const { return cells.get() + (inputs << row_bits); }

  std::shared_ptr<Cell[]> cells;
  int row_bits = 0;  // of a row's number
};

// Follows a known cell's run as far as its column has it.
inline Entry measure_run(const Cell* column, uint32_t start, int pin_bits) {
  const Entry first = column[start].get();
  if (first.is_deaf()) return first;
  const uint32_t answer = first.answer(pin_bits);
  uint32_t row = start, cycles = 0;
  for (; row == start + cycles && cycles < Entry::kMostCycles; ++cycles) {
    const Entry entry = cycles ? column[row].get() : first;
    const uint32_t next = entry.cycles() > 1 ? row + 1 : entry.row(pin_bits);
    const bool is_alike = entry.is_known() && !entry.is_deaf() && entry.answer(pin_bits) == answer;
    // A run that ended where it began, or in a state at rest, would hide when the node is busy.
    if (cycles && (!is_alike || next == start || next == row)) break;
    row = next;
  }
  return {row, answer, pin_bits, cycles};
}
