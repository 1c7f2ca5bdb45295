// What a node that Verilator runs unsliced offers the kernel. unsliced.sv gives its ports.
#pragma once

#include <cstdint>

struct Compiled {
  uint32_t* in = nullptr;
  const uint32_t* out = nullptr;
  virtual bool eval() = 0;  // returns false once the RTL has called $finish
  virtual ~Compiled() = default;
};

using MakeCompiled = Compiled* (*)();
