// Offers a Verilated node to the kernel.
#include "Vtop.h"
#include "abi.h"

namespace {

struct Context : VerilatedContext {
  Context() {
    threads(1);
    randReset(0);
  }
};

struct Hosted final : Compiled {
  Context context;
  Vtop model{&context, "node"};

  Hosted() {
    VlRNG::vl_thread_rng().srandom(1);  // every run draws the same $urandom
    in = &model.i[0];
    out = &model.o[0];
  }
  bool eval() override {
    Verilated::threadContextp(&context);
    model.eval();
    return !context.gotFinish();
  }
};

}  // namespace

extern "C" Compiled* make_node() { return new Hosted; }
