// Decides whether any pattern of stalls at its ports can hang a design: by parts, or as a whole.
// docs/stalls.md gives the argument.
#pragma once

#include <map>

#include "hangs.h"
#include "rests.h"

class StallCheck {
 public:
  StallCheck(const Request& request, const StallQuery& query)
      : request_(request),
        query_(query),
        edges_(request.spec.edges),
        left_{query.most_work, query.most_bytes},
        leaders_(request.models.size() + request.spec.ends.size()) {
    reply_.ticket = request.spec.ticket;
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  StallReply run() {
    if (by_parts())
      reply_.proof = "parts";
    else if (as_a_whole())
      reply_.proof = "whole";
    reply_.work = query_.most_work - left_.work;
    return reply_;
  }

 private:
  struct Part {
    std::vector<Subgraph::Terminal> terminals;
    std::shared_ptr<const Rests> rests;
  };
  using Members = std::vector<size_t>;

  size_t leader(size_t node) {
    while (leaders_[node] != node) node = leaders_[node] = leaders_[leaders_[node]];
    return node;
  }
  void join(size_t a, size_t b) { leaders_[leader(a)] = leader(b); }
  void join(const EdgeSpec& edge) { join(edge.writer, edge.reader); }

  // An edge is cut only if no more than handshakes cross it, words move and can be stalled there,
  // and a FIFO's offers hold.
  void join_tied_nodes() {
    for (const SignalSpec& signal : request_.spec.signals) join(signal.source, signal.target);
    for (size_t i = 0; i < edges_.size(); ++i) {
      const EdgeSpec& edge = edges_[i];
      const bool shows_refused_words =
          edge.capacity && !edge.latency && (edge.start_cycles || edge.capacity <= edge.ready);
      const auto& steady = query_.steady_ends;
      const int64_t end = edge.reader - request_.models.size();
      const bool is_steady = std::count(steady.begin(), steady.end(), end);
      if (!edge.payload.empty() || !query_.words[i] || shows_refused_words || is_steady) join(edge);
    }
  }

  // Readies come to rest from the sinks backwards, so no ring of wires may be cut.
  void join_rings_of_wires() {
    std::vector<const EdgeSpec*> wires;
    for (const EdgeSpec& edge : edges_)
      if (!edge.capacity && leader(edge.writer) != leader(edge.reader)) wires.push_back(&edge);
    for (size_t before = 0; before != wires.size();) {
      before = wires.size();
      std::vector<bool> writes(leaders_.size()), reads(leaders_.size());
      for (const EdgeSpec* edge : wires)
        writes[leader(edge->writer)] = reads[leader(edge->reader)] = true;
      auto is_outside = [&](const EdgeSpec* edge) {
        return !reads[leader(edge->writer)] || !writes[leader(edge->reader)];
      };
      wires.erase(std::remove_if(wires.begin(), wires.end(), is_outside), wires.end());
    }
    for (const EdgeSpec* edge : wires) join(*edge);
  }

  std::vector<Members> partition() {
    join_rings_of_wires();
    std::map<size_t, Members> by_leader;
    for (size_t node = 0; node < leaders_.size(); ++node) by_leader[leader(node)].push_back(node);
    std::vector<Members> all;
    for (auto& [_, members] : by_leader) all.push_back(std::move(members));
    return all;
  }

  // Parts grow until each keeps its ports in step, and the wires between them are steady.
  bool by_parts() {
    join_tied_nodes();
    for (std::vector<Members> all; (all = partition()).size() > 1;) {
      RestBounds bounds(edges_);
      bool has_grown = false, has_failed = false;
      const bool is_first = reply_.obstacles.empty();
      for (const Members& members : all) {
        try {
          const Part& part = explored(members);
          if (is_first && !part.rests->is_in_step) blame(members, "order");
          has_grown |= grow(part);
          bounds.add(part.terminals, part.rests);
        } catch (const Unexplorable& error) {
          if (is_first) blame(members, error.why);
          if (left_.work < query_.most_work / 256) return false;
          has_failed = true;
        }
      }
      if (has_failed) return false;
      if (has_grown) continue;
      if (bounds.rule_out_hangs(query_.drains, left_)) return true;
      for (size_t i = 0; i < all.size(); ++i)
        if (bounds.may_block(i)) blame(all[i], "waits");
      return false;
    }
    return false;
  }

  bool grow(const Part& part) {
    const unsigned joined = part.rests->is_in_step ? part.rests->unsteady : ~0u;
    for (size_t i = 0; i < part.terminals.size(); ++i)
      if (joined >> i & 1) join(edges_[part.terminals[i].edge]);
    bool is_cut = false;
    for (const Subgraph::Terminal& each : part.terminals) is_cut |= each.end < 0;
    if (joined && !is_cut) throw Unexplorable{"order"};
    return joined;
  }

  // Nodes of equal logic, between edges of the same kinds, are explored once.
  const Part& explored(const Members& members) {
    if (const auto known = parts_.find(members); known != parts_.end()) return known->second;
    std::vector<bool> is_member(leaders_.size());
    for (size_t node : members) is_member[node] = true;
    Subgraph graph(request_, query_, is_member);
    std::shared_ptr<const Rests> own, *rests = &own;
    if (const auto key = likeness(members, graph); !key.empty()) rests = &alike_[key];
    if (!*rests)
      with_share([&](Allowance& share) { *rests = std::make_shared<Rests>(graph, edges_, share); });
    return parts_[members] = {graph.terminals, *rests};
  }

  std::vector<int64_t> likeness(const Members& members, const Subgraph& graph) const {
    const size_t node = members[0];
    if (members.size() > 1 || node >= request_.models.size()) return {};
    const ModelSpec& spec = request_.models[node]->spec;
    if (size_t(spec.ports) != graph.terminals.size() || spec.input_bits != spec.ports) return {};
    std::vector<int64_t> key{spec.number};
    for (const Subgraph::Terminal& each : graph.terminals) {
      const EdgeSpec& edge = edges_[each.edge];
      key.insert(key.end(), {each.is_source ? edge.reader_port : edge.writer_port, each.is_source,
                             edge.capacity > 0, each.words});
    }
    return key;
  }

  // No exploration takes more than it leaves, so that one long counter does not starve the rest.
  template <class Work>
  void with_share(Work work) {
    Allowance share{left_.work / 2, left_.bytes};
    left_.work -= share.work;
    try {
      work(share);
    } catch (const Unexplorable&) {
      left_.work += share.work;
      throw;
    }
    left_.work += share.work;
  }

  bool as_a_whole() {
    const char* why = "states";
    try {
      Subgraph graph(request_, query_, std::vector<bool>(leaders_.size(), true));
      HangSearch search(graph, request_.spec.ends.size());
      bool is_done = false;
      with_share([&](Allowance& share) { is_done = search.run(query_.drains, share); });
      reply_.suspects = std::move(search.suspects);
      if (is_done && reply_.suspects.empty()) return true;
      if (is_done) why = "order";
    } catch (const Unexplorable& error) {
      why = error.why;
    }
    Members all(leaders_.size());
    std::iota(all.begin(), all.end(), 0);
    if (reply_.obstacles.empty()) blame(all, why);
    return false;
  }

  void blame(const Members& members, const char* why) {
    Obstacle obstacle{{}, why};
    for (size_t node : members)
      if (node < request_.models.size()) obstacle.nodes.push_back(node);
    if (!obstacle.nodes.empty()) reply_.obstacles.push_back(std::move(obstacle));
  }

  const Request& request_;
  const StallQuery& query_;
  const std::vector<EdgeSpec>& edges_;
  Allowance left_;
  std::vector<size_t> leaders_;  // by node: another of its part, up to one that leads itself
  std::map<Members, Part> parts_;
  std::map<std::vector<int64_t>, std::shared_ptr<const Rests>> alike_;
  StallReply reply_;
};
