// A node's logic, and the table that remembers its steps.
#pragma once

#include <dlfcn.h>

#include <cstring>
#include <memory>
#include <mutex>
#include <stdexcept>

#include "abi.h"
#include "states.h"
#include "table.h"

// Bytes that all tables together may still take.
inline std::atomic<int64_t> table_bytes_left{0};

// Runs on several threads share one Model. They read rows without a lock: a table grows by
// copying, and a run that holds an older copy merely finds fewer entries in it.
class Model {
 public:
  explicit Model(ModelSpec from) : spec(std::move(from)) {
    void* library = dlopen(spec.library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library) make = reinterpret_cast<MakeCompiled>(dlsym(library, "make_node"));
    if (!make) throw std::runtime_error(dlerror());
  }

  Model(ModelSpec from, Program program)
      : spec(std::move(from)),
        logic(std::make_unique<Logic>(std::move(program), spec)),
        row_bits(std::max(spec.input_bits, spec.output_bits)),
        machine_(std::make_unique<Machine>(*logic)) {
    machine_->in_reset = true;
    for (int cycle = 0; cycle < kResetCycles; ++cycle) {
      machine_->eval();
      machine_->commit(0);
    }
    machine_->in_reset = false;
    after_reset = machine_->saved();
    // What a memory holds seldom comes again, and stepping in place spares copying it.
    const bool has_memory =
        logic->program.state_slots > logic->program.register_slots + kMostMemoryWords;
    if (row_bits > kMostRowBits || has_memory) return;
    states_ = std::make_unique<States>(after_reset.size());
    grow(states_->capacity());
  }

  ~Model() { table_bytes_left += table_bytes_; }

  // Returns a state's row, and brings `rows` up to date. Returns zero if there is no room for it.
  uint32_t row_of(const uint64_t* state, Rows& rows) {
    std::lock_guard guard(lock_);
    const uint32_t row = rows_ ? intern(state) << row_bits : 0;
    rows = rows_;
    return row;
  }

  // Works out a cell and up to `cycles` - 1 more of its run, and brings `rows` up to date. Returns
  // false if there is no room. It is faster to look up several new states together.
  bool fill(uint32_t index, int cycles, Rows& rows) {
    std::lock_guard guard(lock_);
    const uint32_t inputs = index & low_bits(row_bits), words = after_reset.size();
    uint32_t number = index >> row_bits, outputs = 0;
    ahead_.clear();
    machine_->load((*states_)[number]);
    machine_->in[0] = inputs;
    int steps = 0;
    for (bool changes = true; changes && steps < cycles; ++steps) {
      machine_->eval();
      if (steps && machine_->out[0] != outputs) break;
      outputs = machine_->out[0];
      changes = machine_->commit(0);
      for (uint32_t i = 0; i < words; ++i) ahead_.push_back(machine_->state[i]);
      if (!states_->is(number + steps + 1, machine_->state)) states_->prefetch(machine_->state);
    }
    for (int step = 0; step < steps; ++step) {
      const uint32_t at = number << row_bits | inputs;
      if (rows_[at].load(std::memory_order_relaxed).is_known()) break;
      const uint64_t* const state = ahead_.data() + step * words;
      if (!(number = states_->is(number + 1, state) ? number + 1 : intern(state))) break;
      rows_[at].store(Entry(number << row_bits | outputs, 0), std::memory_order_relaxed);
    }
    if (rows != rows_) rows = rows_;
    return rows_[index].load(std::memory_order_relaxed).is_known();
  }

  Words state_of(uint32_t row) {
    std::lock_guard guard(lock_);
    const uint64_t* const state = (*states_)[row >> row_bits];
    return Words(state, state + after_reset.size());
  }

  const ModelSpec spec;
  const std::unique_ptr<const Logic> logic;  // of a slice
  MakeCompiled make = nullptr;               // of an unsliced node
  const int row_bits = 0;
  Words after_reset;  // with all inputs low

 private:
  static constexpr int kMostRowBits = 8, kMostMemoryWords = 4;
  // Most entries of a wide row stay empty, so past this such a table costs more than it saves.
  static constexpr int64_t kNarrowRowBits = 4, kMostWideBytes = 16 << 20;

  uint32_t intern(const uint64_t* state) {
    uint32_t number = states_->intern(state);
    if (!number && grow(2 * size_t{states_->capacity()})) number = states_->intern(state);
    return number;
  }

  bool grow(size_t capacity) {
    const size_t entries = capacity << row_bits;
    const int64_t bytes = 4 * entries + 8 * capacity * (after_reset.size() + 1);
    // No table takes more than it leaves, so that one long counter does not starve the rest.
    if (entries > Entry::kMostCells || bytes > table_bytes_left) return false;
    if (row_bits > kNarrowRowBits && bytes > kMostWideBytes) return false;
    table_bytes_left -= bytes - std::exchange(table_bytes_, bytes);
    Rows rows(static_cast<Cell*>(std::calloc(entries, sizeof(Cell))), std::free);
    if (!rows) throw std::bad_alloc();
    if (rows_) std::memcpy(static_cast<void*>(rows.get()), rows_.get(), entries / 2 * sizeof(Cell));
    rows_ = rows;
    states_->reserve(capacity);
    return true;
  }

  std::mutex lock_;
  std::unique_ptr<Machine> machine_;
  std::unique_ptr<States> states_;
  Rows rows_;
  Words ahead_;  // the states of the run that is being filled
  int64_t table_bytes_ = 0;
};
