// What a network is made of: nodes, their ports, and the edges between.
#pragma once

#include <deque>
#include <limits>
#include <utility>

#include "probes.h"
#include "steppers.h"

constexpr int64_t kNever = std::numeric_limits<int64_t>::max() / 2;

struct NodeSpec {
  Model* model = nullptr;  // null for the far end of a top-level stream
  EndSpec end;
};

struct EdgeSpec {
  int writer = 0, writer_port = 0, reader = 0, reader_port = 0;
  int64_t capacity = 0;  // zero for a wire
  int latency = 0, ready = 0;  // with no latency, a word may pass an empty FIFO as on a wire
  int64_t first_words = 0, lap_words = 0;  // a frame, and the stretch that is timed as one lap
  std::vector<std::pair<int, int>> bits;   // from the writer's dout to the reader's din
  int64_t curve_words = 0, tape_words = 0;  // how many words to record
  bool occupancy = false;
};

struct Edge;
struct Node;

struct Port {
  int64_t tokens = kNever, fewest_tokens = kNever;
  int64_t until_mark = kNever;  // words until the edge's next frame or lap ends
  Port* peer = nullptr;         // the other end of a FIFO
  Node* node = nullptr;
  uint64_t bit = 0;       // its own, in the node's offer and answer
  uint64_t node_bit = 0;  // the node's, in word `node_group` of a set of nodes
  int node_group = 0, delay = 0;
  bool probed = false, writes = false;
  Port* wire = nullptr;  // the other end of a wire
  Edge* edge = nullptr;
};

struct Node {
  const Entry* rows = nullptr;  // null while a stepper stands in
  uint32_t row = 0, next_row = 0, mask = 0, index = 0;
  uint64_t offer = 0, answer = 0, wired = 0, bypassed = 0;
  int64_t coasting_since = 0;  // zero when not coasting
  Port* ports = nullptr;
  bool simple = false;  // it has two ports, both on unprobed FIFOs of one cycle's delay
  Model* model = nullptr;
  Rows held;
  std::unique_ptr<Stepper> stepper;
  std::vector<Edge*> payload_in;
  Words last_dout;
  bool unsettled = false;
};

struct Edge {
  EdgeSpec spec;
  Port *writer = nullptr, *reader = nullptr;  // null where a plain end was left out
  Port* counter = nullptr;                    // the port whose words are counted
  int64_t next_mark = kNever, first_cycle = -1, last_cycle = -1;
  std::vector<int64_t> laps;  // the cycles in which the last few ended
  int64_t lap_count = 0;
  std::array<int64_t, 2> midway{0, 0}, next_midway{0, 0};  // a lap's count and its last cycle
  std::deque<uint32_t> payloads;
  size_t payload_words = 0;
  bool payload_taken = false;  // by the reader, in the cycle in which it is written
  CurveProbe curve;
  OccupancyProbe occupancy;
  Words tape;

  int64_t moved() const { return next_mark - counter->until_mark; }
};

inline void wire(Port* writer, Port* reader) {
  writer->wire = reader;
  reader->wire = writer;
  writer->node->wired |= writer->bit;
  reader->node->wired |= reader->bit;
}

inline void present_payload(const Edge& edge, uint32_t* din) {
  const bool queued = edge.spec.capacity && edge.reader->tokens;
  const uint32_t* const dout = queued || edge.spec.latency ? nullptr : edge.writer->node->stepper->dout;
  size_t at = 0;
  for (const auto& [from, to] : edge.spec.bits) {
    const uint32_t bit = dout ? dout[from / 32] >> from % 32 : queued ? edge.payloads[at / 32] >> at % 32 : 0;
    din[to / 32] = (din[to / 32] & ~(1u << to % 32)) | (bit & 1) << to % 32;
    ++at;
  }
}

inline bool dout_changed(Node& node) {
  const uint32_t *begin = node.stepper->dout, *end = begin + node.stepper->dout_words;
  if (std::equal(begin, end, node.last_dout.begin(), node.last_dout.end())) return false;
  node.last_dout.assign(begin, end);
  return true;
}
