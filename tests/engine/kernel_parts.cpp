// Checks parts of the kernel alone. Usage: kernel_parts native|influence|folds|rhythm
#include <cstdio>
#include <map>
#include <random>
#include <set>

#include "islands.h"

namespace {

std::mt19937_64 rng(0);

// Many lie at a limit of some operation.
uint64_t any_value() {
  const int bits = rng() % 65;
  const uint64_t values[] = {rng() & low_bits(bits), low_bits(bits), ~low_bits(bits), rng() % 70};
  return values[rng() % 4];
}

// Slots: two registers, a memory of two slots, the control, one of inputs, and constants.
constexpr int kFreeSlots = 6, kFirstResult = 12;

Program any_program(bool may_divide) {
  Program program;
  program.state_slots = 4;
  const int64_t word_bits = 1 << rng() % 7;
  program.memories.push_back({2, int64_t(1 + rng() % (128 / word_bits)), word_bits});
  program.slots.resize(kFreeSlots + 1);
  while (program.slots.size() < kFirstResult) program.slots.push_back(any_value());
  while (program.state_ops.size() < 60) {
    const int64_t code = rng() % (kRead + 1), slots = program.slots.size();
    if (!may_divide && (code == kDivide || code == kModulo || code == kPower || code == kParity))
      continue;
    const int64_t c = code == kChoose ? rng() % slots : code <= kSpread ? rng() % 64 : 0;
    const int64_t mask = low_bits(1 + rng() % 64) << (code <= kSpread ? rng() % 64 : 0);
    program.state_ops.push_back(
        {code, slots, int64_t(rng() % slots), int64_t(rng() % slots), c, mask});
    program.slots.push_back(0);
  }
  return program;
}

// Prints how many programs ran as native code, and how many runs differed from the interpreter's.
void native() {
  int natives = 0, differing = 0;
  for (int i = 0; i < 2000; ++i) {
    const Program program = any_program(i % 10 == 0);
    Words possible = Routine::possible_bits(program, 1);
    const Routine routine(in_batches(program.state_ops, program.slots.size()), program, possible);
    natives += routine.is_native();
    for (int run = 0; run < 20; ++run) {
      Words slots(program.slots.begin(), program.slots.end());
      std::generate_n(slots.begin(), kFreeSlots, any_value);
      Words expected = slots;
      routine.run(slots.data());
      interpret(routine.steps, program, expected.data());
      differing += slots != expected;
    }
  }
  std::printf("%d %d\n", natives, differing);
}

// Prints how often a slice was taken for deaf, and how often some input then changed its next
// state.
void influence() {
  int deaf = 0, mistaken = 0;
  ModelSpec spec{};
  spec.input_bits = 3;
  for (int i = 0; i < 4000; ++i) {
    Program program = any_program(false);
    for (Op& op : program.state_ops)
      for (int64_t* slot : {&op.a, &op.b}) *slot = rng() % 6 ? *slot : kFreeSlots - 1;
    program.register_slots = 2;
    program.next_registers = {int64_t(program.slots.size() - 1), int64_t(program.slots.size() - 2)};
    const Logic logic(program, spec);
    Machine machine(logic);
    Influence influence(logic, spec.input_bits);
    const Words state{any_value(), any_value(), any_value(), any_value()};
    std::set<Words> next_states;
    bool is_deaf = false;
    for (uint64_t inputs = 0; inputs < 8; ++inputs) {
      machine.load(state.data());
      machine.in[0] = inputs;
      machine.eval();
      machine.settle();
      is_deaf |= influence.is_deaf(machine, [](uint32_t) { return false; });
      machine.latch();
      next_states.insert(machine.saved());
    }
    deaf += is_deaf;
    mistaken += is_deaf && next_states.size() > 1;
  }
  std::printf("%d %d\n", deaf, mistaken);
}

// A node with one port, which counts its words and then works on each for some cycles. Two counts
// are special: at one it heeds a second input even while it works, and from the other on it works
// longer.
Program counting_program(int64_t heeding_count, int64_t slower_count) {
  Program program;
  program.register_slots = program.state_slots = 2;
  program.registers = {{0, 0, 20}, {1, 0, 8}};
  program.slots.resize(4);
  const int64_t count = 0, wait = 1, offer = 3;
  const auto number = [&](int64_t value) {
    program.slots.push_back(value);
    return int64_t(program.slots.size() - 1);
  };
  std::vector<Op>* ops = &program.output_ops;
  const auto op = [&](int64_t code, int64_t a, int64_t b, int bits, int64_t c = 0) {
    ops->push_back({code, number(0), a, b, c, int64_t(low_bits(bits))});
    return ops->back().target;
  };
  const int64_t ready = op(kEqual, wait, number(0), 1);
  program.outputs = {ready};
  ops = &program.state_ops;
  const int64_t is_heeding = op(kEqual, count, number(heeding_count), 1);
  const int64_t skips = op(kAnd, is_heeding, op(kEqual, offer, number(2), 1), 1);
  const int64_t takes = op(kOr, op(kAnd, ready, offer, 1), skips, 1);
  const int64_t is_fast = op(kLess, count, number(slower_count), 1);
  const int64_t work = op(kChoose, number(9), number(6), 8, is_fast);
  const int64_t left = op(kChoose, op(kSubtract, wait, number(1), 8), wait, 8, ready);
  const int64_t next = op(kAdd, count, takes, 20), ends = op(kEqual, next, number(40000), 1);
  program.next_registers = {op(kChoose, next, number(0), 20, ends),
                            op(kChoose, left, work, 8, takes)};
  return program;
}

// Takes nodes through frames by their tables, with random stalls, beside a plain machine. Prints
// the percentage of entries that were of a folded sheet, and how many were wrong.
void folds() {
  table_bytes_left = 1 << 28;
  int64_t entries = 0, folded = 0, wrong = 0;
  ModelSpec spec{};
  spec.ports = spec.output_bits = 1;
  spec.input_bits = 2;
  for (int i = 0; i < 6; ++i) {
    Model model(spec, counting_program(10000 + rng() % 20000, 30000 + rng() % 10000));
    Machine machine(*model.logic);
    machine.load(model.after_reset.data());
    Node node;
    node.model = &model;
    node.pin_bits = 2;
    node.load(model.after_reset);
    for (int step = 0; step < 200000 && node.cells; ++step, ++entries) {
      node.offer = rng() % 4;
      if (!(node.entry = node.column()[node.row].get()).cycles()) node.complete_entry();
      for (uint32_t cycles = node.entry.cycles(); cycles--; machine.commit(0))
        wrong +=
            machine.answer(node.entry.is_deaf() ? rng() % 4 : node.offer) != node.entry.answer(2);
      node.row = node.entry.row(2);
      wrong += !machine.is_in(node.state(0));
      folded += node.place.sheet->fold.stride != 0;
    }
  }
  std::printf("%ld %ld\n", 100 * folded / entries, wrong);
}

// A reader with three words takes one in every fourth cycle, and its writer rests. Prints until
// when it is sure of a word, for some ends of the look ahead.
void rhythm() {
  Node node;
  node.trace = std::make_unique<PinTrace>(1, 1);
  node.trace->add(0, 1, {}, 1, {});
  node.trace->add(1, 1, {}, 0, {});
  Port reader, writer;
  reader.node = &node;
  reader.peer = &writer;
  reader.tokens = 3;
  reader.has_moved = true;
  writer.delay = 1;
  const Rhythm reads(reader, 0, 4), rests(writer, 0, 4);
  for (const int64_t end : {7, 8, 10, 100}) {
    int64_t fewest = kNever;
    std::printf("%ld ", reads.keeps_token_until(reader, rests, 8, end, fewest));
  }
}

}  // namespace

int main(int, char** argv) {
  const std::map<std::string, void (*)()> checks{
      {"native", native}, {"influence", influence}, {"folds", folds}, {"rhythm", rhythm}};
  checks.at(argv[1])();
}
