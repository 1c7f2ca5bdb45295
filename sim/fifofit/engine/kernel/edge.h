// One stream between two ports: the payloads in its FIFO, and what is recorded of it.
#pragma once

#include "node.h"

// Unlike a std::deque, it takes no memory until it is used, and lies in one piece.
class Queue {
 public:
  const uint64_t* begin() const { return values_.data() + first_; }
  const uint64_t* end() const { return values_.data() + values_.size(); }
  bool empty() const { return first_ == values_.size(); }

  void push(uint64_t value) { values_.push_back(value); }
  void pop(size_t count) {
    if (2 * (first_ += count) < values_.size() + 1024) return;
    values_.erase(values_.begin(), values_.begin() + std::exchange(first_, 0));
  }

 private:
  Words values_;
  size_t first_ = 0;
};

// The laps that have ended since one did.
struct LapSpan {
  int64_t after_lap = 0, after_cycle = 0, shortest = kNever, longest = 0;

  void add(int64_t cycles) {
    shortest = std::min(shortest, cycles);
    longest = std::max(longest, cycles);
  }
};

struct Edge {
  Port *writer = nullptr, *reader = nullptr;  // null where a plain end was left out
  int64_t last_cycle = -1;
  bool probed = false, has_curve = false, has_payload = false;
  OccupancyProbe occupancy;
  const EdgeSpec* spec = nullptr;
  Port* counter = nullptr;  // the port whose words are counted
  int64_t first_cycle = -1;
  std::vector<int64_t> laps;  // the cycles in which the last few ended
  int64_t lap_count = 0;
  LapSpan timed, next_timed;       // which start at the last two powers of two of laps
  int64_t fewest_before = kNever;  // tokens of its writer, in what the network forgot
  std::vector<Wire> payload;
  Queue queued;                // for each word in a FIFO, the value of each wire of its payload
  Words falling_through;       // like one word of `queued`, of what its writer offers
  bool payload_taken = false;  // by the reader, in the cycle in which it is written
  std::vector<int64_t> sampled_words;
  CurveProbe curve;
  Words tape;  // like `queued`

  int64_t moved() const { return counter->moved(); }

  // Shows the reader the FIFO's oldest word, or the one that is falling through.
  void present(bool is_empty) const {
    for (size_t i = 0; i < payload.size(); ++i)
      payload[i].put(!is_empty ? queued.begin()[i] : spec->latency ? 0 : falling_through[i]);
  }

  void carry_payload(const Port& port) {
    if (&port == reader) {
      if (!port.peer) return;
      payload_taken = queued.empty();
      if (!payload_taken) queued.pop(payload.size());
      return;
    }
    if (port.peer && !std::exchange(payload_taken, false))
      for (const Wire& wire : payload) queued.push(wire.value());
    if (!spec->tape.empty() && tape.size() < spec->lap_words * payload.size())
      for (const Wire& wire : payload) tape.push_back(wire.value());
  }

  // Records its last `words` so many times more.
  void repeat_tape(int64_t words, int64_t times) {
    const size_t lag = words * payload.size(), most = spec->lap_words * payload.size();
    const size_t size = std::min(tape.size() + times * lag, most);
    while (!spec->tape.empty() && tape.size() < size) tape.push_back(tape.end()[-lag]);
  }
};
