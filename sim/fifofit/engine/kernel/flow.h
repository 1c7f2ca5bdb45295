// Moves words through the FIFOs, and counts them.
//
// A FIFO is two counters of tokens: the words that its reader may take, and the slots that its
// writer may fill. A handshake spends a token, and hands one to the other end after a delay.
//
// Ports are taken 64 at a time, as the bits of a word. One that spends a token in the cycle in
// which it gets one, as in the middle of a burst, is not looked at.
#pragma once

#include "calendar.h"

// The items of an array whose bits are set in a word, for a loop.
template <class Item>
struct Members {
  Item* items;
  uint64_t set;

  Members begin() const { return *this; }
  uint64_t end() const { return 0; }
  bool operator!=(uint64_t) const { return set; }
  void operator++() { set &= set - 1; }
  Item& operator*() const { return items[unsigned(__builtin_ctzll(set))]; }
};

class Flow : public Assembly {
 public:
  // Tokens that are on their way, each with the cycles until it arrives, in an order of their own.
  using Underway = std::vector<std::pair<Port*, int>>;

  Underway underway() {
    Underway tokens;
    for (int ahead = 0; ahead < kHorizon; ++ahead)
      for (size_t i = 0; calendar_.is_booked(now + ahead) && i < groups_.size(); ++i)
        for (Port& port : members(groups_[i], calendar_.at(now + ahead)[i].tokens))
          tokens.emplace_back(&port, ahead);
    return tokens;
  }

  // Appends all that the future depends on outside the nodes.
  void append_fifos(Words& to) {
    for (const Port& port : ports)
      if (port.peer) to.push_back(port.tokens);
    for (const auto& [port, ahead] : underway())
      to.push_back((port - ports.data()) * kHorizon + ahead);
    for (const Edge& edge : edges) to.insert(to.end(), edge.queued.begin(), edge.queued.end());
  }

  // The end of each of its laps sets `interrupt`, and so do some points in the first few.
  void anchor_at(Edge& edge) {
    anchor = &edge;
    if (edge.spec->lap_words) set_mark(edge, 0);
  }

  // Such a point lies at these fractions of a long lap.
  static constexpr int64_t kLapParts[] = {8, 2}, kPartedLaps = 3, kFewestPartedWords = 512;

  const bool traced;
  int64_t now = 0, last_move = -1;
  const Edge* anchor = nullptr;
  bool interrupt = false;

 protected:
  // Sets of up to 64 ports.
  struct Group {
    Port* ports;
    uint64_t holding = 0, owing = 0;  // a token, which for a word that fell through comes later
    uint64_t starting = 0;            // whose FIFOs are not yet ready
    // In the latest cycle:
    uint64_t arriving = 0, offered = 0;  // they get a token, and with it they have one
    uint64_t moving = 0;                 // as they will until their node is visited again
    uint64_t due = 0, unsettled = 0;     // nodes
    uint64_t moved = 0;                  // in any cycle since the books were closed
    uint64_t awake = 0;                  // the nodes of the island that is being stepped
    // These never change.
    uint64_t nodes = 0, wired = 0;  // of which these have wires
    uint64_t fifos = 0, counted = 0, probed = 0;
    // Where their tokens go. The first three are within the group, and take one cycle.
    uint64_t to_next = 0, to_previous = 0, to_near = 0, to_far = 0;

    // A carry runs from each port up to the last of its node.
    uint64_t nodes_of(uint64_t ports) const {
      return (((ports & ~nodes) + ~nodes) | ports) & nodes;
    }
  };

  explicit Flow(const Request& request)
      : Assembly(request),
        traced(request.spec.traced),
        groups_(whole_words(ports.size())),
        calendar_(groups_.size()) {
    for (size_t i = 0; i < groups_.size(); ++i) groups_[i].ports = &ports[64 * i];
    for (const Node& node : nodes) {
      groups_[node.group].nodes |= node.group_bit;
      if (node.wired) groups_[node.group].wired |= node.group_bit;
    }
    for (Port& port : ports) enrol(port);
    for (Edge& edge : edges)
      if (edge.spec->capacity && edge.spec->start_cycles) {
        // One slot counts as taken, and its coming back makes the first offer.
        edge.writer->fewest_tokens = --edge.writer->tokens;
        groups_[edge.writer->group].holding &= ~edge.writer->group_bit();
        groups_[edge.writer->group].starting |= edge.writer->group_bit();
        send(*edge.writer, edge.spec->start_cycles);
      }
  }

  static Members<Port> members(const Group& group, uint64_t set) { return {group.ports, set}; }

  void send(const Port& to, int64_t cycle) {
    calendar_.book(cycle)[to.group].tokens |= to.group_bit();
  }
  void wake(const Node& node, int64_t cycle) {
    calendar_.book(cycle)[node.group].nodes |= node.group_bit;
  }

  // Starts a cycle. Returns the nodes that are to be visited in it.
  [[gnu::always_inline]] static uint64_t receive(Group& group, Calendar::Due& due) {
    group.arriving = std::exchange(due.tokens, 0);
    const uint64_t offered = group.holding | (group.arriving & ~group.owing);
    const uint64_t changed = std::exchange(group.offered, offered) ^ offered;
    return std::exchange(due.nodes, 0) | group.nodes_of(changed);
  }

  // Ends a cycle.
  [[gnu::always_inline]] void move(Group& group, Calendar::Due& next, int64_t cycle) {
    const uint64_t moving = group.moving, arriving = group.arriving;
    uint64_t left = ((moving & group.fifos) ^ arriving) | (arriving & group.starting);
    if (left) {
      uint64_t holding = group.holding & ~left, owing = group.owing & ~left;
      group.starting &= ~arriving;
      do {
        const uint64_t self = left & -left;
        Port& port = *members(group, left);
        const int64_t tokens = port.tokens += bool(arriving & self) - bool(moving & self);
        port.fewest_tokens = std::min(port.fewest_tokens, tokens);
        holding |= self & -tokens >> 63;
        owing |= self & tokens >> 63;
      } while (left &= left - 1);
      group.holding = holding;
      group.owing = owing;
    }
    if (!moving) return;
    last_move = cycle;
    group.moved |= moving;
    uint64_t reached = (moving & group.to_next) << 1 | (moving & group.to_previous) >> 1;
    for (Port& port : members(group, moving & group.to_near))
      reached |= uint64_t{1} << port.peer->place;
    next.tokens |= reached;
    for (Port& port : members(group, moving & group.to_far)) send(*port.peer, cycle + port.delay);
    if (__builtin_expect(moving & group.probed, 0)) probe(group);
    for (Port& port : members(group, moving & group.counted))
      if (__builtin_expect(!--port.until_mark, 0)) mark(*port.edge);
  }

  // Shows the ports and the nodes' offers as the last cycle has left them, for others to read.
  void close_books() {
    for (Group& group : groups_) {
      for (Port& port : members(group, std::exchange(group.moved, 0))) port.has_moved = true;
      for (Port& port : members(group, group.offered & ~group.holding))
        port.node->offer &= ~port.bit();
    }
  }

  std::vector<Group> groups_;
  Calendar calendar_;

 private:
  void enrol(const Port& port) {
    Group& group = groups_[port.group];
    if (!port.edge) return;
    if (&port == port.edge->counter || !port.node->model) group.counted |= port.group_bit();
    if (port.edge->probed) group.probed |= port.group_bit();
    if (!port.peer) return;
    group.fifos |= port.group_bit();
    if (port.tokens) group.holding |= port.group_bit();
    const int apart = port.delay == 1 && port.peer->group == port.group ? port.peer - &port : 0;
    (apart == 1    ? group.to_next
     : apart == -1 ? group.to_previous
     : apart       ? group.to_near
                   : group.to_far) |= port.group_bit();
  }

  [[gnu::noinline]] void probe(const Group& group) {
    for (Port& port : members(group, group.moving & group.probed)) {
      Edge& edge = *port.edge;
      if (traced) edge.last_cycle = now;
      if (traced && port.peer) edge.occupancy.change(now, &port == edge.writer ? 1 : -1);
      if (edge.has_curve && &port == edge.counter && edge.moved() < edge.spec->curve_words)
        edge.curve.add(now);
      if (!edge.has_payload) continue;
      edge.carry_payload(port);
      const bool has_next_word = port.peer && &port == edge.reader;  // to show to the node
      if (has_next_word) wake(*port.node, now + 1);
    }
  }

  [[gnu::noinline]] void mark(Edge& edge) {
    const int64_t moved = edge.counter->next_mark, lap_words = edge.spec->lap_words;
    edge.counter->node->moves.clear();  // as no period that holds a mark is leapt over
    if (moved == edge.spec->frame_words) edge.first_cycle = now;
    if (moved % lap_words == 0) {
      if (edge.laps.size() == 3) edge.laps.erase(edge.laps.begin());
      if (edge.lap_count)
        for (LapSpan* span : {&edge.timed, &edge.next_timed}) span->add(now - edge.laps.back());
      edge.laps.push_back(now);
      const int64_t count = ++edge.lap_count;
      if (!(count & (count - 1))) edge.timed = std::exchange(edge.next_timed, {count, now});
    }
    interrupt |= &edge == anchor;
    set_mark(edge, moved);
  }

  void set_mark(Edge& edge, int64_t moved) {
    const int64_t words = edge.spec->lap_words, start = moved - moved % words;
    int64_t next = moved < edge.spec->frame_words ? edge.spec->frame_words : start + words;
    if (&edge == anchor && !traced && edge.lap_count < kPartedLaps && words >= kFewestPartedWords)
      for (const int64_t parts : kLapParts)
        if (start + words / parts > moved) next = std::min(next, start + words / parts);
    edge.counter->next_mark = next;
    edge.counter->until_mark = next - moved;
  }
};
