// A set of states of equal length, each with a number. They count from 1.
#pragma once

#include "program.h"

class States {
 public:
  explicit States(size_t words) : words_(words), all_(words) { reserve(64); }

  const uint64_t* operator[](uint32_t number) const { return all_.data() + number * words_; }
  uint32_t end() const { return end_; }
  uint32_t capacity() const { return capacity_; }

  bool is(uint32_t number, const uint64_t* state) const {
    return number < end_ && are_same((*this)[number], state, words_);
  }

  // Makes it faster to intern the state a little later.
  void prefetch(const uint64_t* state) const {
    __builtin_prefetch(&index_[hash(state) & (index_.size() - 1)]);
  }

  // Returns a state's number, adding the state if need be. Returns zero if there is no room.
  uint32_t intern(const uint64_t* state) {
    const uint32_t h = hash(state);
    uint32_t* const found = slot(state, h);
    if (*found) return *found & (capacity_ - 1);
    if (end_ == capacity_) return 0;
    for (size_t i = 0; i < words_; ++i) all_.push_back(state[i]);
    *found = (h & ~(capacity_ - 1)) | end_;
    return end_++;
  }

  // The capacity is a power of two.
  void reserve(uint32_t capacity) {
    capacity_ = capacity;
    all_.reserve(capacity * words_);
    index_ = std::vector<uint32_t>(2 * size_t{capacity});
    for (uint32_t number = 1; number < end_; ++number) {
      if (number + 16 < end_) prefetch((*this)[number + 16]);
      const uint32_t h = hash((*this)[number]);
      *slot((*this)[number], h) = (h & ~(capacity_ - 1)) | number;
    }
  }

 private:
  uint32_t hash(const uint64_t* state) const {
    uint64_t h = 0;
    for (size_t i = 0; i < words_; ++i) {
      h = (h + state[i]) * kMixer;
      h ^= h >> 32;
    }
    return h * kMixer >> 32;
  }

  // A slot of the index holds a state's number in its low bits, and above them some of its hash,
  // which spares most looks at states that are not the one sought.
  uint32_t* slot(const uint64_t* state, uint32_t h) {
    const uint32_t numbers = capacity_ - 1, slots = index_.size() - 1;
    for (uint32_t at = h & slots;; at = (at + 1) & slots) {
      const uint32_t held = index_[at];
      if (!held) return &index_[at];
      if (!((held ^ h) & ~numbers) && is(held & numbers, state)) return &index_[at];
    }
  }

  const size_t words_;
  Words all_;
  std::vector<uint32_t> index_;
  uint32_t end_ = 1, capacity_ = 0;
};
