// Nodes that are evaluated every time, as no table can stand in for them.
#pragma once

#include <random>

#include "model.h"
#include "watchdog.h"

struct Stepper {
  uint32_t* din = nullptr;
  const uint32_t* dout = nullptr;
  int dout_words = 0;
  Words state;  // all that the future depends on, unless `hidden`
  bool hidden = false;

  // Returns the answer to an offer and the present `din`, and sets `dout`.
  virtual uint64_t eval(uint64_t offer) = 0;
  // Ends the cycle that was last evaluated. Returns whether the state may have changed.
  virtual bool commit(uint64_t moved) = 0;
  virtual ~Stepper() = default;
};

class SliceStepper final : public Stepper {
 public:
  SliceStepper(const Model& model, Words from) : function_(model.spec, model.make) {
    state = std::move(from);
    din = function_.din();
    dout = function_.dout();
    dout_words = model.spec.dout_words;
  }
  uint64_t eval(uint64_t offer) override { return function_.apply(state.data(), offer); }
  bool commit(uint64_t) override {
    const bool changed = !std::equal(state.begin(), state.end(), function_.next());
    std::copy_n(function_.next(), state.size(), state.begin());
    return changed;
  }

 private:
  Function function_;
};

// A node as it was written, with real clocks. Its state stays inside the Verilated model.
class UnslicedStepper final : public Stepper {
 public:
  explicit UnslicedStepper(const Model& model)
      : logic_(model.make()), double_clock_(model.spec.double_clock) {
    hidden = true;
    din = logic_->in + kHeaderWords;
    dout = logic_->out + kHeaderWords;
    dout_words = model.spec.dout_words;
    drive(0);
    reset_ = kReset;
    for (int cycle = 0; cycle < kResetCycles; ++cycle) {
      eval(0);
      commit(0);
    }
    reset_ = 0;
  }
  uint64_t eval(uint64_t offer) override {
    put64(logic_->in, offer);
    drive(clocks_);
    if (clocks_ && double_clock_) {
      drive(kClock);
      drive(kDoubleClock);
    }
    if (clocks_) drive(0);
    return get64(logic_->out);
  }
  bool commit(uint64_t) override {
    drive(kClock | kDoubleClock);
    return true;
  }

 private:
  static constexpr uint32_t kClock = 2, kDoubleClock = 4;  // as in unsliced.sv
  void drive(uint32_t clocks) {
    clocks_ = clocks;
    logic_->in[kControlWord] = clocks | reset_;
    Watchdog::Guard guard;
    logic_->eval();
  }
  std::unique_ptr<Compiled> logic_;
  bool double_clock_;
  uint32_t clocks_ = 0, reset_ = 0;
};

// The far end of a top-level stream.
struct EndSpec {
  int64_t burst_words = 1, idle_cycles = 0;
  int64_t limit_words = -1;   // after which it stops for good; negative for never
  int64_t stall_cycles = 0;   // the longest random stall
  int64_t stall_words = 1;    // a long stall comes about once in so many words
  uint64_t seed = 0;
  int tape_words = 0;         // of each payload on the tape, which a source plays in a loop
  std::shared_ptr<const Words> tape;

  bool is_plain() const { return !idle_cycles && limit_words < 0 && !stall_cycles && !tape; }
};

class EndStepper final : public Stepper {
 public:
  explicit EndStepper(const EndSpec& spec) : spec_(spec), random_(spec.seed) {
    state.resize(kFields);
    dout_words = spec.tape_words;
    put64(&state[kLeft], spec.limit_words);
    put64(&state[kIdle], stall());
  }
  uint64_t eval(uint64_t) override {
    if (spec_.tape) dout = spec_.tape->data() + state[kTapeAt];
    return !get64(&state[kIdle]) && get64(&state[kLeft]);
  }
  bool commit(uint64_t moved) override {
    uint64_t idle = get64(&state[kIdle]);
    if (!moved) {
      put64(&state[kIdle], idle - (idle > 0));
      return idle;
    }
    if (spec_.limit_words >= 0) put64(&state[kLeft], get64(&state[kLeft]) - 1);
    if (spec_.tape) state[kTapeAt] = (state[kTapeAt] + spec_.tape_words) % spec_.tape->size();
    if (spec_.idle_cycles && ++state[kInBurst] == spec_.burst_words) {
      state[kInBurst] = 0;
      idle = spec_.idle_cycles;
    }
    put64(&state[kIdle], idle + stall());
    return true;
  }

 private:
  enum { kIdle = 0, kLeft = 2, kInBurst = 4, kTapeAt, kFields };

  uint64_t stall() {
    if (!spec_.stall_cycles) return 0;
    if (random_() % spec_.stall_words == 0) return random_() % (spec_.stall_cycles + 1);
    return random_() % 4 ? 0 : 1 + random_() % 4;
  }
  const EndSpec spec_;
  std::mt19937_64 random_;
};
