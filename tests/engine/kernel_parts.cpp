// Checks parts of the kernel alone. Usage: kernel_parts native|rhythm
#include <cstdio>
#include <random>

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

int main(int, char** argv) { std::string(argv[1]) == "native" ? native() : rhythm(); }
