// What a compiled node model offers the kernel. model/emit.py gives the layout of its ports.
#pragma once

#include <cstdint>

struct Compiled {
  uint32_t* in = nullptr;
  const uint32_t* out = nullptr;
  virtual void eval() = 0;
  virtual ~Compiled() = default;
};

using MakeCompiled = Compiled* (*)();
