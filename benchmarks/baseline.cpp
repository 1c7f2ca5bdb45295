// Clocks the top that baseline.py writes until its frames are out, and prints the cycles and
// the CPU seconds that they took, start-up apart.
// Usage: baseline MAX_CYCLES [COUNTED_CLOCK PERIOD...]

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "Vbaseline.h"

#if SEVERAL_CLOCKS
class Clocks {
 public:
  Clocks(int count, char** words) : counted_(std::atoi(words[0])), next_edges_(count - 1) {
    for (int i = 1; i < count; ++i) periods_.push_back(std::atoll(words[i]));
  }

  // Passes the edges of all clocks, up to the next of the counted one.
  void cycle(Vbaseline& top) {
    for (unsigned rising = 0; !(rising >> counted_ & 1);) {
      const long long now = *std::min_element(next_edges_.begin(), next_edges_.end());
      rising = 0;
      for (size_t i = 0; i < periods_.size(); ++i)
        if (next_edges_[i] == now) {
          rising |= 1 << i;
          next_edges_[i] += periods_[i];
        }
      if (top.clocks & rising) {  // else a clock falls as the next rises, which spares an eval
        top.clocks = 0;
        top.eval();
      }
      top.clocks = rising;
      top.eval();
    }
  }

 private:
  const int counted_;
  std::vector<long long> periods_, next_edges_;
};
#else
struct Clocks {
  Clocks(int, char**) {}

  void cycle(Vbaseline& top) {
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
};
#endif

int main(int argc, char** argv) {
  const long long max_cycles = std::atoll(argv[1]);
  Clocks clocks(argc - 2, argv + 2);
  Vbaseline top;
  long long cycle = -16;
  std::clock_t started = 0;
  for (; cycle <= 0 || (!top.done && cycle < max_cycles); ++cycle) {
    if (cycle == 0) started = std::clock();
    top.rst = cycle < 0;
    clocks.cycle(top);
  }
  std::printf("\n%lld %f\n", cycle, double(std::clock() - started) / CLOCKS_PER_SEC);
  return top.done ? EXIT_SUCCESS : EXIT_FAILURE;
}
