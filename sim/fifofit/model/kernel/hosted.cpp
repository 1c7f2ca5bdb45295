// Verilator's runtime, and the context that each model runs in.
#include "prelude.h"
#include "verilated.cpp"
#include "verilated_threads.cpp"

Hosted::Hosted() : context(new VerilatedContext) {
  context->threads(1);
  context->randReset(0);
}

Hosted::~Hosted() { delete context; }

void Hosted::enter() { Verilated::threadContextp(context); }
