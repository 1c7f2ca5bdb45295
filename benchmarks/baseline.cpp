// Clocks the top that baseline.py writes until two frames are out, and prints the cycles and
// the CPU seconds that they took, start-up apart.
// Usage: baseline MAX_CYCLES

#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "Vbaseline.h"

int main(int, char** argv) {
  const long long max_cycles = std::atoll(argv[1]);
  Vbaseline top;
  long long cycle = -16;
  std::clock_t started = 0;
  for (; cycle <= 0 || (!top.done && cycle < max_cycles); ++cycle) {
    if (cycle == 0) started = std::clock();
    top.rst = cycle < 0;
    for (const bool level : {false, true}) {
      top.clk = level;
      if (DOUBLE_CLOCK) {
        top.clk2x = 1;
        top.eval();
        top.clk2x = 0;
      }
      top.eval();
    }
  }
  std::printf("\n%lld %f\n", cycle, double(std::clock() - started) / CLOCKS_PER_SEC);
  return top.done ? EXIT_SUCCESS : EXIT_FAILURE;
}
