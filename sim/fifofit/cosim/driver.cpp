// Drives a cosimulation top flat out: each input repeats the words of the file of its name for
// ever, and each output's words go to the file of its name. Words are little-endian bytes.
//
// Usage: driver WATCHDOG_SECONDS [WAVEFORM]
// ports.h defines PORTS(INPUT, OUTPUT), which names each port and its bytes, and DOUBLE_CLOCK.

#include <sys/time.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <vector>

#include "Vtop.h"
#include "ports.h"
#if VM_TRACE
#include "verilated_fst_c.h"
#endif

namespace {

constexpr uint64_t HALF_CYCLE_NS = 10;
constexpr uint64_t WATCHDOG_CYCLES = 64;

struct Port {
  bool is_input;
  void* data;
  CData& valid;
  CData& ready;
  size_t bytes;
  FILE* file;
  bool moves = false;

  void offer_next_word() {
    if (std::fread(data, bytes, 1, file) == 1) return;
    std::rewind(file);
    if (std::fread(data, bytes, 1, file) != 1) std::abort();
  }
};

FILE* open_or_exit(const char* name, const char* mode) {
  if (FILE* file = std::fopen(name, mode)) return file;
  std::perror(name);
  std::exit(EXIT_FAILURE);
}

// SIGVTALRM ends the process if it computes for this long before the next call.
void feed_watchdog(long seconds) {
  const itimerval timer{{0, 0}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

}  // namespace

int main(int argc, char** argv) {
  const long watchdog_seconds = std::atol(argv[1]);
  VerilatedContext context;
  context.commandArgs(1, argv);
  context.threads(1);
  context.traceEverOn(VM_TRACE);
  Vtop top(&context, "");
#if VM_TRACE
  VerilatedFstC waveform;
  if (argc > 2) {
    top.trace(&waveform, 99);
    waveform.open(argv[2]);
  }
#endif

#define PORT(is_input, mode, name, bytes)                                    \
  {is_input, &top.name##_tdata,        top.name##_tvalid, top.name##_tready, \
   bytes,    open_or_exit(#name, mode)},
#define INPUT(name, bytes) PORT(true, "rb", name, bytes)
#define OUTPUT(name, bytes) PORT(false, "wb", name, bytes)
  std::vector<Port> ports{PORTS(INPUT, OUTPUT)};
  for (Port& port : ports) {
    if (port.is_input) port.offer_next_word();
    (port.is_input ? port.valid : port.ready) = 1;
  }

  const auto settle = [&](uint64_t then_wait_ns) {
    top.eval();
#if VM_TRACE
    if (waveform.isOpen()) waveform.dump(context.time());
#endif
    context.timeInc(then_wait_ns);
  };
  const auto half_cycle = [&](bool level) {
    top.clk = level;
    top.clk2x = DOUBLE_CLOCK;
    settle(HALF_CYCLE_NS >> DOUBLE_CLOCK);
    if (DOUBLE_CLOCK) {
      top.clk2x = 0;
      settle(HALF_CYCLE_NS / 2);
    }
  };

  for (uint64_t cycle = 0; !top.done && !context.gotFinish(); ++cycle) {
    if (cycle % WATCHDOG_CYCLES == 0) feed_watchdog(watchdog_seconds);
    half_cycle(false);
    for (Port& port : ports) {
      port.moves = port.valid && port.ready;
      if (port.moves && !port.is_input) std::fwrite(port.data, port.bytes, 1, port.file);
    }
    half_cycle(true);
    for (Port& port : ports) {
      if (port.moves && port.is_input) port.offer_next_word();
    }
  }
  top.final();
  for (Port& port : ports) {
    if (std::fclose(port.file) != 0) return EXIT_FAILURE;
  }
  return context.errorCount() ? EXIT_FAILURE : EXIT_SUCCESS;
}
