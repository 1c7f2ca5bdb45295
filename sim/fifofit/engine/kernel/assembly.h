// Builds the nodes and edges of a run, and takes them through reset.
#pragma once

#include "edge.h"

constexpr int kHorizon = 64;  // no delay is this long

// A run's request, with the models and tapes that it names.
struct Request {
  RunSpec spec;
  std::vector<std::shared_ptr<Model>> models;
  std::vector<std::shared_ptr<const Words>> tapes;  // by end
};

class Assembly {
 public:
  explicit Assembly(const Request& request)
      : nodes(request.models.size() + request.spec.ends.size() + !request.spec.clocks.empty()),
        edges(request.spec.edges.size()),
        request_(request) {
    lay_out();
    const bool has_clocks = !request.spec.clocks.empty();
    for (size_t i = 0; i < nodes.size() - has_clocks; ++i) add_node(nodes[i]);
    if (has_clocks) nodes.back().stepper = std::make_unique<ClockStepper>(request.spec.clocks);
    for (const ClockSpec& slow : request.spec.clocks) {
      int64_t steps = 0;
      for (const ClockSpec& each : request.spec.clocks) steps += slow.period / each.period + 1;
      every_clock_steps = std::max(every_clock_steps, steps);
    }
    for (const SignalSpec& each : request.spec.signals)
      connect(nodes[each.source].wire_to(nodes[each.target], each.bits), nodes[each.source]);
    reset();
    for (size_t i = 0; i < edges.size(); ++i) add_edge(edges[i], request.spec.edges[i]);
  }

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<Port> ports;
  int64_t every_clock_steps = 0;  // in which each of several clocks has an edge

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

  // Puts the nodes' ports in groups of 64, each node's in one. Spare ports have no edge.
  void lay_out() {
    const size_t models = request_.models.size(), ends = request_.spec.ends.size();
    size_t used = 0;
    for (Node& node : nodes) {
      const size_t i = node.index = &node - nodes.data();
      const int count = i < models ? request_.models[i]->spec.ports : i < models + ends;
      const int places = std::max(count, 1);
      if (used % 64 + places > 64) used += 64 - used % 64;
      node.group = used / 64;
      node.first_place = used % 64;
      node.group_bit = uint64_t{1} << (node.first_place + places - 1);
      node.port_mask = low_bits(count);
      used += places;
    }
    ports.resize(used);
    for (size_t i = 0, owner = 0; i < used; ++i) {
      auto first_of = [&](const Node& node) { return 64 * node.group + node.first_place; };
      owner += owner + 1 < nodes.size() && first_of(nodes[owner + 1]) == i;
      ports[i].node = &nodes[owner];
      ports[i].group = i / 64;
      ports[i].place = i % 64;
      ports[i].number = i - first_of(nodes[owner]);
    }
  }

  void add_node(Node& node) {
    static Cell kAlwaysWilling[] = {{}, {Entry(1, 1, 1, 1)}, {}, {Entry(1, 1, 1, 1)}};
    const size_t index = node.index;
    const EndSpec* const end = end_of(index);
    node.model = end ? nullptr : request_.models[index].get();
    node.ports = &ports[64 * node.group + node.first_place];
    if (!end) {
      const ModelSpec& spec = node.model->spec;
      node.more_inputs.resize(std::max<size_t>(whole_words(spec.input_bits), 1) - 1);
      node.more_outputs.resize(std::max<size_t>(whole_words(spec.output_bits), 1) - 1);
      node.may_foresee = request_.spec.limits.may_leap;
      if (request_.spec.traced) node.activity = std::make_unique<ActivityProbe>();
      node.may_stop = spec.stop_bit >= 0 || !node.model->logic;
      node.watched = node.activity || node.may_stop;
    } else if (is_plain_end(index)) {
      node.cells = kAlwaysWilling;
      node.row = node.pin_bits = node.row_bits = 1;
    } else {
      node.stepper =
          std::make_unique<EndStepper>(*end, request_.tapes[index - request_.models.size()]);
      node.more_outputs.resize(node.stepper->out.size() - 1);
      node.watched = node.may_stop = end->is_strict || end->is_gapless;
    }
  }

  static void connect(const Wire& wire, Node& source) {
    source.wires.push_back(wire);
    source.wired = wire.target->wired = true;
  }

  static void connect_handshake(const Port& from, const Port& to) {
    Wire wire = from.node->wire_to(*to.node, {from.number, to.number, 1});
    wire.unsettles = to.node->model;  // no end waits to be offered
    connect(wire, *from.node);
  }

  // Shows the reader what the writer offers, for when the FIFO is empty.
  static void let_fall_through(Edge& edge) {
    Node &from = *edge.writer->node, &to = *edge.reader->node;
    Wire valid = from.wire_to(to, {edge.spec->writer_port, edge.spec->reader_port, 1});
    valid.to = &to.falling_through;
    connect(valid, from);
    edge.falling_through.resize(edge.payload.size());
    for (size_t i = 0; i < edge.payload.size(); ++i) {
      Wire wire = edge.payload[i];
      wire.to = &edge.falling_through[i];
      wire.to_shift = 0;
      connect(wire, from);
    }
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
    if ((node.row = model.row_of(state, node.place))) {
      node.use_table();
      node.pin_bits = model.pin_bits;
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
    from.writers |= writer->bit();
    for (const Bits& bits : spec.payload) edge.payload.push_back(from.wire_to(to, bits));
    if (spec.capacity) {
      if (std::max(spec.latency, spec.ready) >= kHorizon) throw std::runtime_error("FIFO too slow");
      writer->peer = reader;
      reader->peer = writer;
      writer->tokens = writer->fewest_tokens = spec.capacity;
      reader->tokens = 0;
      writer->delay = std::max<int>(spec.latency, 1);
      reader->delay = spec.ready;
      from.fifo_mask |= writer->bit();
      to.fifo_mask |= reader->bit();
      if (!spec.start_cycles) from.offer |= writer->bit();
      if (!spec.latency) let_fall_through(edge);
      if (!edge.payload.empty()) {
        to.queues.push_back(&edge);
        to.wired = true;
      }
    } else if (is_plain_end(spec.writer)) {  // a wire from it is a constant offer
      edge.writer = nullptr;
      to.offer |= reader->bit();
    } else if (is_plain_end(spec.reader)) {
      edge.reader = nullptr;
      from.offer |= writer->bit();
    } else {
      connect_handshake(*writer, *reader);
      connect_handshake(*reader, *writer);
      for (const Wire& wire : edge.payload) connect(wire, from);
    }
    edge.counter = edge.reader ? edge.reader : edge.writer;
    if (spec.frame_words) edge.counter->until_mark = edge.counter->next_mark = spec.frame_words;
    edge.has_curve = spec.curve_words;
    edge.has_payload = !edge.payload.empty() && (spec.capacity || !spec.tape.empty());
    edge.probed = edge.has_payload || edge.has_curve || request_.spec.traced;
    for (Port* port : {edge.writer, edge.reader})
      if (port) port->edge = &edge;
  }

  const Request& request_;
};
