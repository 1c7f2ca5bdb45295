// Decides whether a FIFO's slice behaves as the kernel's counters do, whatever its neighbours do.
// One that needs some cycles after reset to become ready is taken not to be written in those.
#pragma once

#include "model.h"

class CounterCheck {
 public:
  CounterCheck(const Model& model, const CounterQuery& query)
      : model_(model), machine_(*model.logic), most_states_(query.most_states) {
    reply_.ticket = query.ticket;
  }

  CounterReply run() {
    reply_.answer = measure() && model_.spec.input_bits == 2 ? compare() : "differs";
    return reply_;
  }

 private:
  static constexpr uint64_t kWrite = 1, kRead = 2;  // port bits
  static constexpr int kLongestDelay = 16, kMostWords = 1 << 26;

  // The tokens at each end, and those on their way: bit n of a history is n + 1 cycles old.
  struct Counter {
    int32_t free, readable;
    uint32_t writes;
    uint16_t reads, start_cycles;
  };

  // Ends a cycle, and returns the ports that moved a word.
  uint64_t step(uint64_t offer) {
    const uint64_t moved = machine_.answer(offer) & offer;
    machine_.commit(moved);
    return moved;
  }

  // Returns in how many cycles a port moves a word, or -1 if that takes too long.
  int64_t wait_for(uint64_t port) {
    for (int cycles = 1; cycles <= kLongestDelay; ++cycles)
      if (step(port)) return cycles;
    return -1;
  }

  void start() {
    machine_.load(model_.after_reset.data());
    for (int cycle = 0; cycle < reply_.start_cycles; ++cycle) step(0);
  }

  // Finds the only counter that the FIFO could be.
  bool measure() {
    machine_.load(model_.after_reset.data());
    for (step(0); !(machine_.out[0] & kWrite); step(0))
      if (++reply_.start_cycles > kLongestDelay) return reply_.start_cycles = 0;
    start();
    reply_.latency = step(kWrite | kRead) & kRead ? 0 : wait_for(kRead);
    start();
    while (reply_.capacity < kMostWords && wait_for(kWrite) > 0) ++reply_.capacity;
    reply_.ready = step(kWrite | kRead) == kRead ? wait_for(kWrite) : -1;
    return reply_.latency >= 0 && reply_.ready > 0 && reply_.capacity < kMostWords;
  }

  uint64_t answer(const Counter& counter, uint64_t offer) const {
    const bool valid = counter.readable || (!reply_.latency && offer & kWrite);
    return (counter.free && !counter.start_cycles ? kWrite : 0) | (valid ? kRead : 0);
  }

  Counter next(Counter counter, uint64_t moved) const {
    auto hand_over = [](bool word, int32_t& from, auto& history, int delay, int32_t& to) {
      history = history << 1 | word;
      from -= word;
      to += history >> (delay - 1);
      history &= low_bits(delay - 1);
    };
    counter.start_cycles -= counter.start_cycles > 0;
    const int latency = std::max<int>(reply_.latency, 1);
    hand_over(moved & kWrite, counter.free, counter.writes, latency, counter.readable);
    hand_over(moved & kRead, counter.readable, counter.reads, reply_.ready, counter.free);
    return counter;
  }

  // Visits every state that the FIFO and the counter reach together.
  const char* compare() {
    const size_t words = machine_.state_words;
    Words both = model_.after_reset;
    both.resize(words + sizeof(Counter) / 8);
    States seen(both.size());
    auto add = [&](const Counter& counter) {
      std::memcpy(&both[words], &counter, sizeof counter);
      if (seen.end() == seen.capacity()) seen.reserve(2 * seen.capacity());
      seen.intern(both.data());
    };
    add({int32_t(reply_.capacity), 0, 0, 0, uint16_t(reply_.start_cycles)});
    for (uint32_t number = 1; number < seen.end(); ++number) {
      if (seen.end() * both.size() > 3 * most_states_) return "unknown";
      Counter counter;
      std::memcpy(&counter, seen[number] + words, sizeof counter);
      for (uint64_t offer = 0; offer < 4; ++offer) {
        if (counter.start_cycles && offer & kWrite) continue;
        machine_.load(seen[number]);
        const uint64_t moved = step(offer);
        if (machine_.out[0] != answer(counter, offer)) return "differs";
        std::copy_n(machine_.state, words, both.begin());
        add(next(counter, moved));
      }
    }
    return "equal";
  }

  const Model& model_;
  Machine machine_;
  const size_t most_states_;
  CounterReply reply_;
};
