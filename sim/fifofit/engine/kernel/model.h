// A node's logic, and the sheets that remember its steps.
#pragma once

#include <dlfcn.h>

#include <deque>
#include <mutex>
#include <stdexcept>

#include "abi.h"
#include "sheet.h"

// The sheet whose rows a node is going by, and a copy of its table.
struct Place {
  Sheet* sheet = nullptr;
  int64_t leaf = 0;
  Table table;
  int64_t highest_leaf = kNever;  // since the network last forgot, if all were of this sheet
};

// Runs on several threads share one Model. They read cells without a lock: a table grows by
// copying, and a run that holds an older copy merely finds fewer entries in it.
class Model {
 public:
  explicit Model(ModelSpec from) : spec(std::move(from)) {
    void* library = dlopen(spec.library.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library) make = reinterpret_cast<MakeCompiled>(dlsym(library, "make_node"));
    if (!make) throw std::runtime_error(dlerror());
  }

  Model(ModelSpec from, Program program)
      : spec(std::move(from)),
        logic(std::make_unique<Logic>(std::move(program), spec)),
        pin_bits(std::max(spec.input_bits, spec.output_bits)) {
    Machine machine(*logic);
    machine.in_reset = true;
    for (int cycle = 0; cycle < kResetCycles; ++cycle) {
      machine.eval();
      machine.commit(0);
    }
    after_reset = machine.saved();
    // What a memory holds seldom comes again, and stepping in place spares copying it.
    const bool has_memory =
        logic->program.state_slots > logic->program.register_slots + kMostMemoryWords;
    if (pin_bits <= kMostPinBits && !has_memory)
      sheets_.emplace_back(*logic, spec, Fold{Words(logic->program.register_slots)});
  }

  // Returns a state's row, and sets its place. Returns zero if there is no room for it.
  uint32_t row_of(const Words& state, Place& place) {
    std::lock_guard guard(lock_);
    return find(state, place, [](Sheet&, uint32_t) { return true; });
  }

  // Returns a row for the same state whose cell is known, or zero, and brings `place` up to date.
  // See Sheet::fill.
  uint32_t fill(uint32_t row, uint32_t inputs, int cycles, Place& place) {
    std::lock_guard guard(lock_);
    if (sheets_.back().worked_cycles() >= look_at_) look_for_fold(row, inputs, place);
    const auto fills = [&](Sheet& sheet, uint32_t at) { return sheet.fill(at, inputs, cycles); };
    return find(place.sheet->state_of(row, place.leaf), place, fills);
  }

  Words state_of(uint32_t row, const Place& place) {
    std::lock_guard guard(lock_);
    return place.sheet->state_of(row, place.leaf);
  }

  const ModelSpec spec;
  const std::unique_ptr<const Logic> logic;  // of a slice
  MakeCompiled make = nullptr;               // of an unsliced node
  const int pin_bits = 0;
  Words after_reset;  // with all inputs low

 private:
  static constexpr int kMostPinBits = 8, kMostMemoryWords = 4;
  static constexpr int64_t kFirstLook = 1 << 14, kLongestLook = 1 << 20;

  template <class Test>
  uint32_t find(const Words& state, Place& place, Test will_do) {
    for (Sheet& sheet : sheets_) {
      const int64_t leaf = sheet.fold.leaf_of(state.data());
      const uint32_t row = leaf < 0 ? 0 : sheet.row_of(state, leaf);
      if (!row || !will_do(sheet, row)) continue;
      place.highest_leaf = place.sheet == &sheet ? std::max(place.highest_leaf, leaf) : kNever;
      place.sheet = &sheet;
      place.leaf = leaf;
      if (place.table.cells != sheet.table.cells) place.table = sheet.table;
      return row;
    }
    return 0;
  }

  // Each look takes about as long as filling the plain sheet has.
  void look_for_fold(uint32_t row, uint32_t inputs, const Place& place) {
    const int64_t cycles = std::min(std::exchange(look_at_, 4 * look_at_), kLongestLook);
    if (logic->double_clock) return;
    FoldFinder finder(*logic, place.sheet->state_of(row, place.leaf),
                      inputs | low_bits(spec.ports));
    const auto fold = finder.within(cycles);
    if (!fold) return;
    const auto is_same = [&](const Sheet& each) { return each.fold.drift == fold->drift; };
    if (std::none_of(sheets_.begin(), sheets_.end(), is_same))
      sheets_.emplace_front(*logic, spec, *fold);
  }

  std::mutex lock_;
  std::deque<Sheet> sheets_;  // of which the plain one is last
  int64_t look_at_ = kFirstLook;
};
