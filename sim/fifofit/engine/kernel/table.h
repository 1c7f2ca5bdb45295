// The table of a node's steps. State s has the row s << row_bits, with a cell for each value of the
// inputs. `mask` is the low `row_bits` bits.
//
// States are numbered as they are met, so a node that counts runs straight from row to row.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

// For so many cycles with these inputs, a node gives this answer, and then it is at this row. Each
// of them but the last takes it to the next row. With zero cycles, one is meant, and more may hold.
class Entry {
 public:
  static constexpr uint32_t kCellBits = 26, kMostCells = 1 << kCellBits, kMostCycles = 63;

  Entry() = default;
  constexpr Entry(uint32_t row_and_answer, uint32_t cycles)
      : bits_(cycles << kCellBits | row_and_answer) {}

  bool is_known() const { return bits_; }
  uint32_t cycles() const { return bits_ >> kCellBits; }
  uint32_t row(uint32_t mask) const { return bits_ & (kMostCells - 1) & ~mask; }
  uint32_t answer(uint32_t mask) const { return bits_ & mask; }

 private:
  uint32_t bits_ = 0;
};

// Threads need not take turns at one, as each entry that it ever has is true.
using Cell = std::atomic<Entry>;
using Rows = std::shared_ptr<Cell[]>;

// Follows a known cell's run as far as the table has it.
inline Entry measure_run(const Cell* rows, uint32_t index, uint32_t mask) {
  const uint32_t start = index & ~mask, inputs = index & mask;
  const uint32_t answer = rows[index].load(std::memory_order_relaxed).answer(mask);
  uint32_t row = start, cycles = 0;
  for (uint32_t straight = start; row == straight && cycles < Entry::kMostCycles; ++cycles) {
    const Entry entry = rows[row | inputs].load(std::memory_order_relaxed);
    straight += mask + 1;
    const uint32_t next = entry.cycles() > 1 ? straight : entry.row(mask);
    // A run that ended where it began, or in a state at rest, would hide when the node is busy.
    if (cycles &&
        (!entry.is_known() || entry.answer(mask) != answer || next == start || next == row))
      break;
    row = next;
  }
  return {row | answer, cycles};
}
