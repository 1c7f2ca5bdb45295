// Steps a slice that has no table, and spares working out the steps that it can foresee.
//
// Once the node repeats itself while its counters move on, as it does in a loop, a period of its
// pins is kept as a script. A Trend tells how many periods will be alike. Those are played from the
// script for as long as the inputs keep to it, whatever the rest of the design does.
#pragma once

#include "periods.h"
#include "trend.h"

class Forecast final : public Stepper {
 public:
  Forecast(const Logic& logic, const Words& start, size_t input_words)
      : logic_(logic),
        machine_(logic),
        inputs_(input_words),
        line_(input_words + machine_.out.size() + 1) {
    machine_.load(start.data());
    state = machine_.state;
    state_words = machine_.state_words;
    in = inputs_.data();
    out = machine_.out;
  }

  void eval() override {
    if (ending() != kChanged && is_same(in, line_.data())) return;
    if (ending() == kOpen) end_line(kSuperseded);
    for (size_t i = 0; i < inputs_.size(); ++i) line_[i] = in[i];
    ending() = kOpen;
    if (is_playing() && !is_same(in, due())) stop_playing();
    if (!is_playing()) work_out(in);
    const uint64_t* const outputs = is_playing() ? due() + inputs_.size() : machine_.out.data();
    for (size_t i = 0; i < out.size(); ++i) out[i] = outputs[i];
  }

  bool commit(uint64_t) override {
    if (ending() == kOpen) end_line(kChanged);
    return ending() == kChanged;
  }

  void catch_up() override {
    if (!is_playing()) return;
    const int64_t lines = script_.size() / line_.size(),
                  played = periods_ * lines + at_ / line_.size();
    if (worked_out_ < periods_ * lines) {
      Words now = from_;
      for (size_t i = 0; i < now.size(); ++i) now[i] += periods_ * (to_[i] - from_[i]);
      machine_.load(now.data());
      worked_out_ = periods_ * lines;
    }
    for (; worked_out_ < played; ++worked_out_)
      if (const uint64_t* line = &script_[worked_out_ % lines * line_.size()];
          line[line_.size() - 1] == kChanged) {
        work_out(line);
        machine_.commit(0);
      }
  }

  void load(const Words& other) override {
    machine_.load(other.data());
    ending() = kChanged;
    foreseen_ = periods_ = lines_to_record_ = 0;
    script_.clear();
    wait(patience_.wait);
  }

 private:
  // A line of the script is the inputs, the outputs, and how that evaluation ended. Within a cycle,
  // inputs may change until they have settled.
  enum Ending : uint64_t { kChanged, kUnchanged, kSuperseded, kOpen };
  static constexpr int64_t kFewestPeriods = 3;

  uint64_t& ending() { return line_.back(); }
  bool is_playing() const { return periods_ < foreseen_; }
  const uint64_t* due() const { return &script_[at_]; }

  bool is_same(const uint64_t* inputs, const uint64_t* others) const {
    return are_same(inputs, others, inputs_.size());
  }

  void work_out(const uint64_t* inputs) {
    for (size_t i = 0; i < inputs_.size(); ++i) machine_.in[i] = inputs[i];
    machine_.eval();
  }

  void end_line(Ending how) {
    if (is_playing()) {
      ending() = due()[line_.size() - 1];
      if ((ending() == kSuperseded) == (how == kSuperseded)) return play_on();
      stop_playing();
      work_out(line_.data());
    }
    ending() = how == kSuperseded ? how : machine_.commit(0) ? kChanged : kUnchanged;
    if (lines_to_record_) return record();
    if (--until_look_ < Patience::kWidestWindow) log();
    if (!until_look_) look();
  }

  void play_on() {
    if ((at_ += line_.size()) < script_.size()) return;
    at_ = 0;
    if (++periods_ < foreseen_) return;
    ++foreseen_;  // for catching up
    stop_playing();
  }

  void stop_playing() {
    catch_up();
    const int64_t lines = script_.size() / line_.size();
    wait(patience_.next_wait(lines, 3 * lines, (periods_ - 1) * lines));
    foreseen_ = periods_ = 0;
  }

  void log() {
    const uint64_t sum = machine_.linear_hash();
    uint64_t key = 0;
    for (uint64_t word : line_) key = (key + word) * kMixer;
    keys_.push_back(key * kMixer + sum - std::exchange(sum_, sum));
  }

  void wait(int64_t lines) {
    until_look_ = lines;
    keys_.clear();
  }

  void look() {
    script_.clear();
    from_.assign(state, state + state_words);
    if (!(lines_to_record_ = last_period(keys_))) wait(patience_.next_wait(0, 0, 0));
  }

  void record() {
    std::copy(out.begin(), out.end(), line_.begin() + inputs_.size());
    script_.insert(script_.end(), line_.begin(), line_.end());
    if (--lines_to_record_) return;
    to_.assign(state, state + state_words);
    const int64_t periods = periods_alike();
    if (periods < kFewestPeriods) return wait(patience_.next_wait(0, 0, 0));
    at_ = 0;
    periods_ = 1;
    foreseen_ = 1 + periods;
    worked_out_ = script_.size() / line_.size();
  }

  int64_t periods_alike() const {
    Trend trend(logic_, from_, to_, kNever / script_.size());
    for (size_t at = 0; at < script_.size() && trend.until >= kFewestPeriods; at += line_.size()) {
      const uint64_t how = script_[at + line_.size() - 1];
      trend.eval(&script_[at], inputs_.size());
      if (how != kSuperseded && trend.commit() && how == kUnchanged) return 0;  // it would sleep
    }
    return trend.periods(to_);
  }

  const Logic& logic_;
  Machine machine_;
  Words inputs_, line_;  // the latest
  Patience patience_;
  int64_t until_look_ = Patience::kFirstWait, lines_to_record_ = 0;
  Words keys_;
  uint64_t sum_ = 0;
  Words script_, from_, to_;  // with the states before and after it
  // Since `from_`: the periods played, those that are foreseen, and the lines that the machine
  // took.
  int64_t periods_ = 0, foreseen_ = 0, worked_out_ = 0;
  size_t at_ = 0;
};
