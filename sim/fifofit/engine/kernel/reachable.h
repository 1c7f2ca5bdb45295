// Every state that a subgraph can reach from reset, however its terminals stall.
#pragma once

#include <functional>

#include "subgraph.h"

using Counts = std::array<int64_t, Subgraph::kMostTerminals>;  // of words, by terminal

// How much exploring is left. It is counted and not timed, so answers are the same everywhere.
struct Allowance {
  int64_t work, bytes;
};

// A *move* is one cycle from a state, with a choice of willing terminals. Its number is the
// state's, followed by a bit for each terminal.
class Reachable {
 public:
  struct Move {
    uint32_t next = 0;  // state; zero if the move cannot happen, or has not been made
    Subgraph::Step step{};
  };

  // Where a choice that is kept for ever leads: to states that repeat.
  struct Loop {
    uint32_t from, first;  // moves: one that leads there, and one of the loop
    unsigned moved = 0, ever_answered = 0, always_answered = ~0u;
  };

  Reachable(Subgraph& graph, bool keeps_paths)
      : width(graph.terminals.size()),
        graph_(graph),
        keeps_paths_(keeps_paths),
        states_(graph.initial.size()) {
    for (int i = 0; i < width; ++i) {
      const Subgraph::Terminal& each = graph.terminals[i];
      holding_ |= each.holds << i;
      all |= (each.words || !each.is_source) << i;
    }
  }

  // Goes breadth first. Where a move reaches a known state with other counts than it first had,
  // `differs` is told by how much, and may end the search. Returns whether all was visited.
  template <class Differs>
  bool explore(Allowance& left, Differs differs) {
    Words state = graph_.initial;
    const int64_t state_bytes =
        8 * state.size() + 16 + 4 * width + ((9 + 4 * keeps_paths_) << width);
    add_state(Counts{});  // for number zero
    states_.intern(state.data());
    add_state(Counts{});
    add_moves(1, 0, 0);
    for (; !waiting_.empty(); waiting_.pop_front()) {
      left.work -= graph_.step_work;
      if (left.work < 0 || states_.end() * state_bytes > left.bytes) return false;
      const uint32_t number = waiting_.front(), from = number >> width;
      std::copy_n(states_[from], state.size(), state.begin());
      const Subgraph::Step step = graph_.step(state.data(), choice(number));
      if (states_.end() == states_.capacity()) states_.reserve(2 * states_.capacity());
      const uint32_t known = states_.end(), next = states_.intern(state.data());
      moves_[number] = {next, step};
      Counts excess;
      bool is_same = true;
      for (int i = 0; i < width; ++i) {
        excess[i] = count(from, i) + (step.moved() >> i & 1) - (next < known ? count(next, i) : 0);
        is_same &= !excess[i];
      }
      if (next == known)
        add_state(excess);
      else if (!is_same && !differs(number, excess))
        return false;
      add_moves(next, held(step), number);
    }
    return true;
  }

  // Tells of each loop under one choice. With `still`, only of those in which no word moves.
  void find_loops(unsigned willing, bool still, const std::function<void(const Loop&)>& tell) {
    std::vector<uint32_t> walks(states_.end());  // by state: where the walk that passed it began
    auto move_of = [&](uint32_t state) -> const Move& { return moves_[state << width | willing]; };
    auto goes_on = [&](const Move& move) { return move.next && !(still && move.step.moved()); };
    for (uint32_t start = 1; start < states_.end(); ++start) {
      uint32_t at = start;
      for (; !walks[at] && goes_on(move_of(at)); at = move_of(at).next) walks[at] = start;
      if (walks[at] != start) continue;
      Loop loop{start << width | willing, at << width | willing};
      do {
        const Subgraph::Step step = move_of(at).step;
        loop.moved |= step.moved();
        loop.ever_answered |= step.answered;
        loop.always_answered &= step.answered;
      } while ((at = move_of(at).next) != loop.first >> width);
      tell(loop);
    }
  }

  // Returns those of some terminals at which the subgraph may take back an answer.
  unsigned withdrawn(unsigned terminals) const {
    unsigned found = 0;
    for (const Move& move : moves_)
      if (const unsigned pending = move.step.answered & ~move.step.offered & terminals)
        for_choices(held(move.step), [&](unsigned willing) {
          found |= pending & ~moves_[move.next << width | willing].step.answered;
        });
    return found;
  }

  // Returns the moves from reset to one, with that.
  std::vector<uint32_t> path_to(uint32_t number) const {
    std::vector<uint32_t> path;
    for (; number; number = parents_[number]) path.push_back(number);
    std::reverse(path.begin(), path.end());
    return path;
  }

  // Returns the move that first reached a state.
  uint32_t arrival(uint32_t state) const { return parents_[state << width | all]; }
  // Returns the words that had moved by then.
  int64_t count(uint32_t state, int terminal) const { return counts_[state * width + terminal]; }
  const uint64_t* state(uint32_t number) const { return states_[number]; }
  const Move& move(uint32_t number) const { return moves_[number]; }
  unsigned choice(uint32_t number) const { return number & low_bits(width); }
  uint32_t state_count() const { return states_.end() - 1; }

  // Calls `each` with every choice that has the `held` terminals, those with few stalls first.
  template <class Each>
  void for_choices(unsigned held, Each each) const {
    held |= graph_.steady;
    const unsigned free = all & ~held;
    for (unsigned some = free;; some = (some - 1) & free) {
      each(held | some);
      if (!some) return;
    }
  }

  const int width;
  unsigned all = 0;  // the terminals, but for idle sources

 private:
  unsigned held(Subgraph::Step step) const { return step.offered & ~step.answered & holding_; }

  void add_state(const Counts& counts) {
    counts_.insert(counts_.end(), counts.begin(), counts.begin() + width);
    moves_.resize(moves_.size() + (size_t{1} << width));
    is_queued_.resize(moves_.size());
    if (keeps_paths_) parents_.resize(moves_.size());
  }

  void add_moves(uint32_t state, unsigned held, uint32_t parent) {
    for_choices(held, [&](unsigned willing) {
      const uint32_t number = state << width | willing;
      if (std::exchange(is_queued_[number], true)) return;
      waiting_.push_back(number);
      if (keeps_paths_) parents_[number] = parent;
    });
  }

  Subgraph& graph_;
  const bool keeps_paths_;
  unsigned holding_ = 0;
  States states_;
  std::vector<int32_t> counts_;
  std::vector<Move> moves_;
  std::vector<uint8_t> is_queued_;
  std::vector<uint32_t> parents_;
  std::deque<uint32_t> waiting_;
};
