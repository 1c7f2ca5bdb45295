// Builds the nodes and edges of a run, and takes them through reset.
#pragma once

#include "parts.h"

// A run's request, with the models and tapes that it names.
struct Request {
  RunSpec spec;
  std::vector<std::shared_ptr<Model>> models;
  std::vector<std::shared_ptr<const Words>> tapes;  // by end
};

class Assembly {
 public:
  static constexpr int kHorizon = 64;  // no delay is this long

  explicit Assembly(const Request& request)
      : nodes(request.models.size() + request.spec.ends.size() + !request.spec.clocks.empty()),
        edges(request.spec.edges.size()),
        request_(request) {
    size_t count = request.spec.ends.size();
    for (const auto& model : request.models) count += model->spec.ports;
    ports.resize(count);
    count = 0;
    const bool has_clocks = !request.spec.clocks.empty();
    for (size_t i = 0; i < nodes.size() - has_clocks; ++i)
      count += add_node(i, ports.data() + count);
    if (has_clocks) {
      nodes.back().index = nodes.size() - 1;
      nodes.back().stepper = std::make_unique<ClockStepper>(request.spec.clocks);
    }
    for (const SignalSpec& each : request.spec.signals)
      connect(nodes[each.source].wire_to(nodes[each.target], each.bits), nodes[each.source]);
    reset();
    for (size_t i = 0; i < edges.size(); ++i) add_edge(edges[i], request.spec.edges[i]);
    auto is_simple = [](const Port& port) { return port.peer && port.delay == 1 && !port.probed; };
    for (Node& node : nodes)
      node.simple = node.port_mask == 3 && is_simple(node.ports[0]) && is_simple(node.ports[1]);
  }

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Port> ports;

 private:
  const EndSpec* end_of(size_t node) const {
    const size_t models = request_.models.size();
    return node < models ? nullptr : &request_.spec.ends[node - models];
  }

  // Such an end is never stepped, so it cannot be one whose valid or ready other logic reads.
  bool is_plain_end(size_t node) const {
    const auto& signals = request_.spec.signals;
    const auto is_from_it = [&](const SignalSpec& each) { return size_t(each.source) == node; };
    return end_of(node) && is_plain(*end_of(node)) &&
           std::none_of(signals.begin(), signals.end(), is_from_it);
  }

  int add_node(size_t index, Port* own) {
    static const Entry kAlwaysWilling[] = {{0}, {0}, {3}, {3}};
    Node& node = nodes[index];
    const EndSpec* const end = end_of(index);
    node.model = end ? nullptr : request_.models[index].get();
    const int count = end ? 1 : node.model->spec.ports;
    node.index = index;
    node.ports = own;
    node.port_mask = low_bits(count);
    for (int i = 0; i < count; ++i) {
      own[i].node = &node;
      own[i].node_group = index / 64;
      own[i].node_bit = uint64_t{1} << index % 64;
      own[i].bit = uint64_t{1} << i;
    }
    if (!end) {
      const ModelSpec& spec = node.model->spec;
      node.more_inputs.resize(std::max<size_t>(whole_words(spec.input_bits), 1) - 1);
      node.more_outputs.resize(std::max<size_t>(whole_words(spec.output_bits), 1) - 1);
      node.may_foresee = request_.spec.limits.may_leap;
      if (request_.spec.traced) node.activity = std::make_unique<ActivityProbe>();
      node.watched = node.activity || spec.stop_bit >= 0 || !node.model->logic;
    } else if (is_plain_end(index)) {
      node.rows = kAlwaysWilling;
      node.row = 2;
      node.mask = 1;
    } else {
      node.stepper =
          std::make_unique<EndStepper>(*end, request_.tapes[index - request_.models.size()]);
      node.more_outputs.resize(node.stepper->out.size() - 1);
      node.watched = end->is_strict;
    }
    return count;
  }

  static void connect(const Wire& wire, Node& source) {
    source.wires.push_back(wire);
    source.wired = wire.target->wired = true;
  }

  // No word is offered during reset, but signals pass, so the nodes that they join go together.
  void reset() {
    std::vector<Node*> together;
    size_t wires = 0;
    for (Node& node : nodes) {
      if (node.model ? node.model->logic && !node.wired : node.ports != nullptr) continue;
      if (node.model && node.model->logic)
        node.stepper = std::make_unique<Machine>(*node.model->logic);
      if (node.model && !node.model->logic)
        node.stepper = std::make_unique<UnslicedStepper>(*node.model);
      node.stepper->in_reset = true;
      together.push_back(&node);
      wires += 64 * node.wires.size();
    }
    for (int cycle = 0; cycle < kResetCycles; ++cycle) {
      for (size_t round = 0, changed = 1; changed && round <= wires; ++round) {
        changed = 0;
        for (Node* node : together) {
          node->eval();
          for (const Wire& wire : node->wires) changed |= wire.put(wire.value());
        }
      }
      for (Node* node : together) node->stepper->commit(0);
    }
    for (Node* node : together) node->stepper->in_reset = false;
    for (Node& node : nodes)
      if (node.model && node.model->logic) start(node);
  }

  static void start(Node& node) {
    Model& model = *node.model;
    const Words state = node.stepper ? node.stepper->saved() : model.after_reset;
    if ((node.row = model.row_of(state.data(), node.held))) {
      node.rows = node.held.get();
      node.mask = low_bits(model.row_bits);
      node.stepper.reset();
    } else {
      node.leave_table(state);
    }
  }

  void add_edge(Edge& edge, const EdgeSpec& spec) {
    Node &from = nodes[spec.writer], &to = nodes[spec.reader];
    Port* const writer = edge.writer = &from.ports[spec.writer_port];
    Port* const reader = edge.reader = &to.ports[spec.reader_port];
    edge.spec = &spec;
    writer->writes = true;
    for (const Bits& bits : spec.payload) edge.payload.push_back(from.wire_to(to, bits));
    if (spec.capacity) {
      if (std::max(spec.latency, spec.ready) >= kHorizon) throw std::runtime_error("FIFO too slow");
      writer->peer = reader;
      reader->peer = writer;
      writer->tokens = writer->fewest_tokens = spec.capacity;
      reader->tokens = 0;
      writer->delay = std::max<int>(spec.latency, 1);
      reader->delay = spec.ready;
      if (!spec.start_cycles) from.offer |= writer->bit;
      if (!spec.latency || !edge.payload.empty()) {
        to.queues.push_back(&edge);
        to.wired = true;
      }
      if (!spec.latency) {
        from.bypassed.push_back(&to);
        from.wired = true;
      }
    } else if (is_plain_end(spec.writer)) {  // a wire from it is a constant offer
      edge.writer = nullptr;
      to.offer |= reader->bit;
    } else if (is_plain_end(spec.reader)) {
      edge.reader = nullptr;
      from.offer |= writer->bit;
    } else {
      connect(from.wire_to(to, {spec.writer_port, spec.reader_port, 1}), from);
      connect(to.wire_to(from, {spec.reader_port, spec.writer_port, 1}), to);
      for (const Wire& wire : edge.payload) connect(wire, from);
    }
    edge.counter = edge.reader ? edge.reader : edge.writer;
    if (spec.frame_words) edge.counter->until_mark = edge.counter->next_mark = spec.frame_words;
    const bool carries = !edge.payload.empty() && (spec.capacity || !spec.tape.empty());
    for (Port* port : {edge.writer, edge.reader})
      if (port) {
        port->edge = &edge;
        port->probed = carries || spec.curve_words || request_.spec.traced;
      }
  }

  const Request& request_;
};
