// Precompiled once, and included before every batch of Verilated models.
#pragma once

#include "abi.h"
#include "verilated.h"

// The part of a model's wrapper that is the same for all, and so is compiled into the kernel.
struct Hosted : Compiled {
  VerilatedContext* const context;
  Hosted();
  ~Hosted() override;
  void enter();
};

#define FIFOFIT_EXPORT(Model)                                                         \
  struct Model##_hosted final : Hosted {                                              \
    Model model{context, "node"};                                                     \
    Model##_hosted() {                                                                \
      in = &model.i[0];                                                               \
      out = &model.o[0];                                                              \
    }                                                                                 \
    void eval() override {                                                            \
      enter();                                                                        \
      model.eval();                                                                   \
    }                                                                                 \
  };                                                                                  \
  extern "C" __attribute__((externally_visible, visibility("default")))               \
  Compiled* make_##Model() {                                                          \
    return new Model##_hosted;                                                        \
  }
