// Ends the process when unsliced RTL loops for ever, and keeps what it prints from filling the
// disk.
#pragma once

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>
#include <thread>

class Watchdog {
 public:
  static constexpr int kHungStatus = 86, kHungSeconds = 3;  // of CPU, within one evaluation
  static constexpr off_t kMostLogBytes = 1 << 20;

  // Brackets one evaluation of a user's RTL.
  struct Guard {
    Guard() { beat(); }
    ~Guard() { beat(); }
  };

 private:
  static void beat() {
    static thread_local Watchdog* const own = new Watchdog;
    own->beats_.store(own->beats_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }

  Watchdog() {
    pthread_getcpuclockid(pthread_self(), &clock_);
    std::thread([this] { watch(); }).detach();
  }

  void watch() const {
    uint64_t seen = 0;
    for (time_t since = 0;; usleep(50'000)) {
      timespec used;
      clock_gettime(clock_, &used);
      const uint64_t beats = beats_;
      if (beats != seen || beats % 2 == 0) since = used.tv_sec;
      if (used.tv_sec - since > kHungSeconds) _exit(kHungStatus);
      seen = beats;
      if (lseek(2, 0, SEEK_CUR) > kMostLogBytes && !ftruncate(2, 0)) lseek(2, 0, SEEK_SET);
    }
  }

  clockid_t clock_;
  std::atomic<uint64_t> beats_{0};  // odd during an evaluation
};
