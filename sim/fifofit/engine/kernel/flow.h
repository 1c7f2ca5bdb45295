// Moves words through the FIFOs, and counts them.
//
// A FIFO is two counters of tokens: the words that its reader may take, and the slots that its
// writer may fill. A handshake spends a token, and hands one to the other end after a delay.
//
// Ports are taken 64 at a time, as the bits of a word. One that gets a token for each that it
// spends, as in the middle of a burst, is not looked at.
#pragma once

#include "calendar.h"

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

  const bool traced;
  int64_t now = 0, last_move = -1;
  const Edge* anchor = nullptr;  // each of its laps sets `interrupt`
  bool interrupt = false;

 protected:
  // Sets of up to 64 ports.
  struct Group {
    Port* ports;
    uint64_t offered = 0;  // by their FIFOs, as they have a token
    uint64_t moving = 0;   // in this cycle, and in each until their node is visited again
    uint64_t spent = 0;    // a token in the last cycle, which they still count as theirs
    uint64_t level = 0;    // when they last spent one, they also got one
    uint64_t due = 0, unsettled = 0;  // nodes, in this cycle
    uint64_t awake = 0;               // those of the island that is being stepped
    // These never change.
    uint64_t nodes = 0, wired = 0;  // of which these have wires
    uint64_t fifos = 0, counted = 0, probed = 0;
    uint64_t to_next = 0, to_previous = 0;  // whose tokens reach that port in the next cycle
    uint64_t to_others = 0;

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
        --edge.writer->tokens;  // its coming back makes the first offer
        groups_[edge.writer->group].offered &= ~edge.writer->group_bit();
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

  // Counts the tokens that were spent and those that arrive. Returns the ports whose offer changes.
  [[gnu::always_inline]] static uint64_t balance(Group& group, uint64_t arriving) {
    const uint64_t spent = std::exchange(group.spent, 0), before = group.offered;
    const uint64_t unchanged = std::exchange(group.level, spent & arriving) & spent & arriving;
    uint64_t offered = before;
    for (uint64_t left = spent ^ unchanged; left; left &= left - 1) {
      Port& port = *members(group, left);
      const int64_t tokens = --port.tokens;
      port.fewest_tokens = std::min(port.fewest_tokens, tokens);
      port.has_moved = true;
      if (tokens <= 0) offered &= ~(left & -left);
    }
    offered |= arriving & ~unchanged;
    for (uint64_t left = arriving ^ unchanged; left; left &= left - 1)
      if (__builtin_expect(++(*members(group, left)).tokens <= 0, 0)) offered ^= left & -left;
    return (group.offered = offered) ^ before;
  }

  // Starts a cycle. Returns the nodes that are to be visited in it.
  [[gnu::always_inline]] static uint64_t receive(Group& group, Calendar::Due& due) {
    const uint64_t nodes = std::exchange(due.nodes, 0), tokens = std::exchange(due.tokens, 0);
    return group.spent | tokens ? nodes | group.nodes_of(balance(group, tokens)) : nodes;
  }

  // Brings the counts and the offers up to the end of the last cycle, for others to read.
  void close_books() {
    for (Group& group : groups_)
      for (Port& port : members(group, balance(group, 0))) {
        port.node->offer &= ~port.bit();
        wake(*port.node, now);
      }
  }

  // Ends a cycle in which some of a group's ports move words.
  [[gnu::always_inline]] void move(Group& group, Calendar::Due& next, int64_t cycle) {
    const uint64_t moving = group.moving;
    group.spent = moving & group.fifos;
    next.tokens |= (moving & group.to_next) << 1 | (moving & group.to_previous) >> 1;
    last_move = cycle;
    for (Port& port : members(group, moving & group.to_others))
      send(*port.peer, cycle + port.delay);
    if (__builtin_expect(moving & group.probed, 0)) probe(group);
    for (Port& port : members(group, moving & group.counted))
      if (__builtin_expect(!--port.until_mark, 0)) mark(*port.edge);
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
    if (port.tokens) group.offered |= port.group_bit();
    const int apart = port.delay == 1 && port.peer->group == port.group ? port.peer - &port : 0;
    (apart == 1    ? group.to_next
     : apart == -1 ? group.to_previous
                   : group.to_others) |= port.group_bit();
  }

  [[gnu::noinline]] void probe(const Group& group) {
    for (Port& port : members(group, group.moving & group.probed)) {
      Edge& edge = *port.edge;
      edge.last_cycle = now;
      if (traced && port.peer) edge.occupancy.change(now, &port == edge.writer ? 1 : -1);
      if (&port == edge.counter && edge.moved() < edge.spec->curve_words) edge.curve.add(now);
      if (edge.payload.empty()) continue;
      edge.carry_payload(port);
      if (port.peer && &port == edge.reader)
        wake(*port.node, now + 1);  // to be shown the next word
    }
  }

  [[gnu::noinline]] void mark(Edge& edge) {
    const int64_t moved = edge.counter->next_mark, lap_words = edge.spec->lap_words;
    edge.counter->node->moves.clear();  // as no period that holds a mark is leapt over
    if (moved == edge.spec->frame_words) edge.first_cycle = now;
    if (moved % lap_words == 0) {
      if (edge.laps.size() == 3) edge.laps.erase(edge.laps.begin());
      edge.laps.push_back(now);
      const int64_t count = ++edge.lap_count;
      if (!(count & (count - 1))) edge.midway = std::exchange(edge.next_midway, {count, now});
      interrupt |= &edge == anchor;
    }
    edge.counter->until_mark = lap_words - moved % lap_words;
    edge.counter->next_mark += edge.counter->until_mark;
  }
};
