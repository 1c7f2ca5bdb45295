// Islands are the parts of a network that keep their own pace, as the FIFOs between them are
// neither empty nor full, and the wires between them stand still.
#pragma once

#include <numeric>

#include "network.h"

// Since the network last forgot.
inline bool is_loose(const Edge& edge) {
  return edge.spec->latency && edge.payload.empty() && edge.writer->fewest_tokens > 0 &&
         edge.reader->fewest_tokens > 0;
}

inline bool is_still(const Edge& edge) {
  return edge.spec->latency && !edge.writer->has_moved && !edge.reader->has_moved &&
         edge.writer->tokens + edge.reader->tokens == edge.spec->capacity &&
         edge.reader->tokens == edge.reader->fewest_tokens &&
         edge.writer->tokens == edge.writer->fewest_tokens;
}

// Calls `tie` with each two nodes that have depended on each other's timing.
template <class Tie>
void for_ties(const Network& network, Tie tie) {
  for (const Edge& edge : network.edges)
    if (edge.spec->capacity && !is_loose(edge) && !is_still(edge))
      tie(*edge.writer->node, *edge.reader->node);
  for (const Node& node : network.nodes)
    for (const Wire& wire : node.wires)
      if (wire.has_changed) tie(node, *wire.target);
}

// Numbers the islands, and returns the period of each in its log of moves; or none. All is one
// island where that is about as good, or where every word in a FIFO is being recorded.
inline std::vector<int64_t> find_islands(Network& network, int64_t since) {
  constexpr size_t kMostIslands = 32;
  std::vector<uint32_t> leaders(network.nodes.size());
  std::iota(leaders.begin(), leaders.end(), 0);
  auto leader = [&](const Node& node) {
    uint32_t at = node.index;
    while (leaders[at] != at) at = leaders[at] = leaders[leaders[at]];
    return at;
  };
  for_ties(network, [&](const Node& a, const Node& b) { leaders[leader(a)] = leader(b); });
  const int64_t window = network.now - since;
  std::vector<int64_t> by_leader(leaders.size(), 1);
  int64_t longest = 1, common = 1;
  for (const Node& node : network.nodes) {
    int64_t& period = by_leader[leader(node)];
    period = std::lcm(period, node.moves.period(network.now, since));
    if (!period || period > window) return {};
    longest = std::max(longest, period);
    common = common > window ? common : std::lcm(common, period);
  }
  std::vector<int64_t> periods;  // islands of one period are taken together
  for (Node& node : network.nodes) {
    const int64_t period = by_leader[leader(node)];
    node.island = std::find(periods.begin(), periods.end(), period) - periods.begin();
    if (size_t(node.island) == periods.size()) periods.push_back(period);
  }
  if (common > std::max(longest, window / 8) && !network.traced && periods.size() <= kMostIslands)
    return periods;
  for (Node& node : network.nodes) node.island = 0;
  return common > window ? std::vector<int64_t>() : std::vector<int64_t>{common};
}

// The cycles in which a port moves words, which repeat.
class Rhythm {
 public:
  Rhythm(const Port& port, int64_t start, int64_t end) : start_(start), period_(end - start) {
    if (!port.has_moved) {
      period_ = 1;
      before_.push_back(0);
      return;
    }
    const PinTrace& pins = *port.node->trace;
    for (size_t i = 0; i < pins.size(); ++i) {
      const bool moves = *pins.inputs(i) & *pins.outputs(i) & port.bit();
      if (moves && (burst_ends_.empty() || burst_ends_.back() + 1 < int64_t(before_.size())))
        burst_ends_.emplace_back();
      for (int64_t left = pins.cycles(i, end); left--;) before_.push_back(before_.back() + moves);
      if (moves) burst_ends_.back() = before_.size() - 1;
    }
  }

  // Returns the tokens that the port, as it is `now`, will have before a later cycle.
  int64_t tokens_at(const Port& port, const Rhythm& peer, int64_t now, int64_t cycle) const {
    return port.tokens + gained(port, peer, cycle) - gained(port, peer, now);
  }

  // Returns the cycle, up to `end`, before which the port is sure to keep a token, and lowers
  // `fewest` to those that it has until then. It has the fewest at the end of a burst.
  int64_t keeps_token_until(const Port& port, const Rhythm& peer, int64_t now, int64_t end,
                            int64_t& fewest) const {
    const int64_t base = port.tokens - gained(port, peer, now);
    if (end <= now) return end;  // as when another port is sure of nothing
    int64_t safe = now;
    for (int64_t first = now - (now - start_) % period_; !burst_ends_.empty(); first += period_)
      for (const int64_t offset : burst_ends_) {
        const int64_t cycle = std::min(first + offset, end);
        if (cycle <= now) continue;
        const int64_t tokens = base + gained(port, peer, cycle);
        if (tokens < 1) return safe;
        fewest = std::min(fewest, tokens);
        if ((safe = cycle) == end) return end;
      }
    return end;
  }

 private:
  int64_t words_before(int64_t cycle) const {
    return (cycle - start_) / period_ * before_.back() + before_[(cycle - start_) % period_];
  }
  int64_t gained(const Port& port, const Rhythm& peer, int64_t cycle) const {
    return peer.words_before(cycle - port.peer->delay) - words_before(cycle);
  }

  int64_t start_, period_;
  std::vector<int32_t> before_{0}, burst_ends_;  // words by offset; the offsets after the bursts
};
