// A node's compiled logic, and the table that remembers its steps.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "abi.h"

using Words = std::vector<uint32_t>;

constexpr int kControlWord = 2, kHeaderWords = 3;
constexpr uint32_t kReset = 1, kTick = 2;  // bits of the control word
constexpr int kResetCycles = 16;

inline void put64(uint32_t* words, uint64_t value) { std::memcpy(words, &value, 8); }
inline uint64_t get64(const uint32_t* words) { return words[0] | uint64_t{words[1]} << 32; }

struct ModelSpec {
  std::string library, symbol;
  int ports = 0, din_words = 0, dout_words = 0;
  bool sliced = true, double_clock = false;
  Words power_on;  // the state before reset
};

// Applies a slice's function to a state that the caller keeps.
class Function {
 public:
  Function(const ModelSpec& spec, MakeCompiled make)
      : logic_(make()), words_(spec.power_on.size()), double_clock_(spec.double_clock) {}

  uint64_t apply(const uint32_t* state, uint64_t offer, uint32_t control = 0) {
    put64(logic_->in, offer);
    if (double_clock_) {  // first the edge in the middle of the cycle
      eval(state, control);
      state = next();
    }
    eval(state, control | kTick);
    return get64(logic_->out);
  }
  const uint32_t* next() const { return logic_->out + kHeaderWords; }
  uint32_t* din() { return logic_->in + kHeaderWords + words_; }
  const uint32_t* dout() const { return next() + words_; }

 private:
  void eval(const uint32_t* state, uint32_t control) {
    logic_->in[kControlWord] = control;
    std::copy_n(state, words_, logic_->in + kHeaderWords);
    logic_->eval();
  }
  std::unique_ptr<Compiled> logic_;
  size_t words_;
  bool double_clock_;
};

// Rows of a table. State s has the row s << ports, with one entry per offer. An entry is the next
// row, or-ed with the answer. Zero means not yet known, so state 0 is not used.
using Entry = std::atomic<uint32_t>;
using Rows = std::shared_ptr<Entry[]>;

// Bytes that all tables together may still take.
inline std::atomic<int64_t> table_bytes_left{0};

// Runs on several threads share one Model. They read rows without a lock: a table grows by
// copying, and a run that holds an older copy merely finds fewer entries in it.
class Model {
 public:
  static constexpr int kMostTabledPorts = 8;

  explicit Model(ModelSpec from) : spec(std::move(from)), words_(spec.power_on.size()) {
    void* library = dlopen(spec.library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library) make = reinterpret_cast<MakeCompiled>(dlsym(library, spec.symbol.c_str()));
    if (!make) throw std::runtime_error(dlerror());
    if (!spec.sliced) return;
    function_ = std::make_unique<Function>(spec, make);
    after_reset = spec.power_on;
    for (int cycle = 0; cycle < kResetCycles; ++cycle) {
      function_->apply(after_reset.data(), 0, kReset);
      std::copy_n(function_->next(), words_, after_reset.begin());
    }
    if (spec.din_words || spec.dout_words || spec.ports > kMostTabledPorts) return;
    states_.resize(words_);
    tabled = grow() && intern(after_reset.data());
  }

  uint32_t first_row() const { return 1u << spec.ports; }

  Rows rows() {
    std::lock_guard guard(lock_);
    return rows_;
  }

  // Returns an entry, working it out if need be, and brings `rows` up to date.
  // Returns zero if that would need a new state and there is no room for one.
  uint32_t fill(uint32_t index, Rows& rows) {
    std::lock_guard guard(lock_);
    uint32_t entry = rows_[index].load(std::memory_order_relaxed);
    if (!entry) {
      const uint32_t answer = function_->apply(state(index >> spec.ports), index & (first_row() - 1));
      const uint32_t next = intern(function_->next());
      if (!next) return 0;
      entry = next << spec.ports | answer;
      rows_[index].store(entry, std::memory_order_relaxed);
    }
    if (rows != rows_) rows = rows_;
    return entry;
  }

  void append_state(uint32_t row, Words& to) {
    std::lock_guard guard(lock_);
    to.insert(to.end(), state(row >> spec.ports), state(row >> spec.ports) + words_);
  }

  const ModelSpec spec;
  MakeCompiled make = nullptr;
  Words after_reset;
  bool tabled = false;

 private:
  const uint32_t* state(uint32_t id) const { return states_.data() + id * words_; }

  uint64_t hash(const uint32_t* words) const {
    uint64_t h = 0;
    for (size_t i = 0; i < words_; ++i) h = ((h ^ h >> 29) + words[i]) * 0x9e3779b97f4a7c15;
    return (h ^ h >> 32) * 0x9e3779b97f4a7c15 >> 32;
  }

  // A slot of the index holds a state's id in its low bits, and above them some of its hash,
  // which spares most looks at states that are not the one sought.
  uint32_t* slot(const uint32_t* words, uint32_t h) {
    const uint32_t ids = capacity_ - 1, slots = index_.size() - 1;
    for (uint32_t at = h & slots;; at = (at + 1) & slots) {
      const uint32_t held = index_[at];
      if (!held || (!((held ^ h) & ~ids) && std::equal(words, words + words_, state(held & ids))))
        return &index_[at];
    }
  }

  uint32_t intern(const uint32_t* words) {
    const uint32_t h = hash(words);
    uint32_t* found = slot(words, h);
    if (*found) return *found & (capacity_ - 1);
    if (count_ == capacity_) {
      if (!grow()) return 0;
      found = slot(words, h);
    }
    states_.insert(states_.end(), words, words + words_);
    *found = (h & ~(capacity_ - 1)) | count_;
    return count_++;
  }

  bool grow() {
    const size_t capacity = capacity_ ? 2 * size_t{capacity_} : 64, entries = capacity << spec.ports;
    const int64_t bytes = (capacity - capacity_) * 4 * (first_row() + words_ + 2);
    // No table takes more than it leaves, so that one long counter does not starve the rest.
    if (entries > size_t{1} << 31 || 2 * bytes > table_bytes_left) return false;
    table_bytes_left -= bytes;
    Rows rows(static_cast<Entry*>(std::calloc(entries, sizeof(Entry))), std::free);
    if (!rows) throw std::bad_alloc();
    if (rows_) std::memcpy(static_cast<void*>(rows.get()), rows_.get(), entries / 2 * sizeof(Entry));
    rows_ = rows;
    capacity_ = capacity;
    states_.reserve(capacity * words_);
    index_ = Words(2 * capacity);
    for (uint32_t id = 1; id < count_; ++id) {
      const uint32_t h = hash(state(id));
      *slot(state(id), h) = (h & ~(capacity_ - 1)) | id;
    }
    return true;
  }

  const size_t words_;
  std::mutex lock_;
  std::unique_ptr<Function> function_;
  Rows rows_;
  Words states_, index_;
  uint32_t count_ = 1, capacity_ = 0;
};
