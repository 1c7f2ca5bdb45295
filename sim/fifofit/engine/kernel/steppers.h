// Nodes that are not slices: RTL that Verilator runs, and the far ends of top-level streams.
#pragma once

#include "model.h"
#include "pauses.h"
#include "watchdog.h"

// A node as it was written, with real clocks. Its state stays inside the Verilated model.
class UnslicedStepper final : public Stepper {
 public:
  explicit UnslicedStepper(const Model& model)
      : spec_(model.spec), node_(model.make()), inputs_(whole_words(spec_.input_bits) + 1) {
    hidden = true;
    in = inputs_.data();
    out.resize(whole_words(spec_.output_bits) + !spec_.output_bits);
    drive(0);
  }
  void eval() override {
    std::memcpy(node_->in + kFirstWord, in, (spec_.input_bits + 7) / 8);
    drive(clocks_);
    if (clocks_ && spec_.double_clock) {
      drive(kClock);
      drive(kDoubleClock);
    }
    if (clocks_) drive(0);
    std::memcpy(out.data(), node_->out + kFirstWord, (spec_.output_bits + 7) / 8);
  }
  bool commit(uint64_t) override {
    drive(kClock | kDoubleClock);
    return true;
  }

 private:
  static constexpr uint32_t kClock = 2, kDoubleClock = 4, kFirstWord = 4;  // as in unsliced.sv

  void drive(uint32_t clocks) {
    node_->in[0] = (clocks_ = clocks) | in_reset;
    Watchdog::Guard guard;
    has_finished |= !node_->eval();
  }

  const ModelSpec& spec_;
  std::unique_ptr<Compiled> node_;
  Words inputs_;
  uint32_t clocks_ = 0;
};

inline bool is_plain(const EndSpec& end) {
  return !end.idle_cycles && end.limit_words < 0 && !end.stall_cycles && end.tape.empty() &&
         end.pauses.empty();
}

class EndStepper final : public Stepper {
 public:
  EndStepper(const EndSpec& spec, std::shared_ptr<const Words> tape)
      : spec_(spec), tape_(std::move(tape)) {
    state = fields_;
    state_words = kFields;
    in = &offer_;
    out.resize(1 + whole_words(spec.tape_bits));
    state[kLeft] = spec.limit_words;
    state[kRandom] = spec.seed;
    state[kIdle] = stall();
  }
  void eval() override {
    out[0] = !state[kIdle] && state[kLeft] && !pauses_.is_stalled();
    if (tape_) std::copy_n(tape_->begin() + state[kTapeAt], out.size() - 1, out.begin() + 1);
  }
  bool commit(uint64_t moved) override {
    const bool is_scripted = pauses_.pass(out[0] && !moved);
    if (!moved) return (state[kIdle] && state[kIdle]--) || is_scripted;
    state[kLeft] -= spec_.limit_words >= 0;
    if (tape_ && (state[kTapeAt] += out.size() - 1) == tape_->size()) state[kTapeAt] = 0;
    if (spec_.idle_cycles && ++state[kInBurst] == uint64_t(spec_.burst_words)) {
      state[kInBurst] = 0;
      state[kIdle] = spec_.idle_cycles;
    }
    state[kIdle] += stall();
    return true;
  }
  int64_t periods_alike(const Words& before, int64_t cycles) const override {
    int64_t periods = kNever;
    for (int field = 0; field < kFields; ++field) {
      const int64_t value = state[field], gain = value - before[field];
      if (!gain) continue;
      if (field == kLeft || (field == kIdle && gain == -cycles))
        periods = std::min(periods, (value - 1) / -gain);
      else if (field == kInBurst && gain > 0 && cycles < spec_.burst_words)
        periods = std::min(periods, (spec_.burst_words - 1 - value) / gain);
      else
        return 0;
    }
    return periods;
  }

 private:
  enum { kIdle, kLeft, kInBurst, kTapeAt, kRandom, kPauses, kFields = kPauses + Pauses::kWords };

  uint64_t random() {  // SplitMix64
    uint64_t z = state[kRandom] += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }

  uint64_t stall() {
    if (!spec_.stall_cycles) return 0;
    if (random() % spec_.stall_words == 0) return random() % (spec_.stall_cycles + 1);
    return random() % 4 ? 0 : 1 + random() % 4;
  }

  const EndSpec& spec_;
  const std::shared_ptr<const Words> tape_;
  uint64_t fields_[kFields] = {}, offer_ = 0;
  Pauses pauses_{spec_, fields_ + kPauses};
};
