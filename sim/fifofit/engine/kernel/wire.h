// The messages of engine/messages.py as structs, and their form on the wire: JSON arrays.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#define CONSTANT(name, value) constexpr int64_t name = value;
#define MESSAGE(Name, members, ...)                 \
  struct Name {                                     \
    static constexpr const char* kName = #Name;     \
    members;                                        \
    auto fields() { return std::tie(__VA_ARGS__); } \
  };
#include "messages.h"

class Reader {
 public:
  explicit Reader(const char* text) : at_(text) {}

  template <class Value>
  Value take() {
    Value value;
    read(value);
    return value;
  }

 private:
  char peek() {
    while (*at_ == ' ' || *at_ == ',') ++at_;
    return *at_;
  }
  void skip() { at_ += peek() != 0; }

  // A slot's value may need all 64 bits, and keeps them.
  void read(int64_t& number) {
    const bool negative = peek() == '-';
    uint64_t digits = 0;
    for (at_ += negative; *at_ >= '0' && *at_ <= '9'; ++at_) digits = 10 * digits + (*at_ - '0');
    number = negative ? -digits : digits;
  }
  void read(bool& flag) {
    flag = peek() == 't';
    at_ += flag ? 4 : 5;
  }
  void read(double& number) {
    peek();
    number = std::strtod(at_, const_cast<char**>(&at_));
  }
  // Texts are names of our own making, which need no escapes.
  void read(std::string& text) {
    for (skip(); *at_ && *at_ != '"'; ++at_) text += *at_;
    skip();
  }
  template <class Item>
  void read(std::vector<Item>& items) {
    for (skip(); peek() && peek() != ']';) read(items.emplace_back());
    skip();
  }
  template <class Message>
  void read(Message& message) {
    skip();
    std::apply([this](auto&... field) { (read(field), ...); }, message.fields());
    skip();
  }

  const char* at_;
};

class Writer {
 public:
  template <class Message>
  static std::string line(Message message) {
    Writer writer;
    writer.write(message);
    return Message::kName + (" " + writer.text_) + "\n";
  }

 private:
  void put(const std::string& text) {
    if (!text_.empty() && text_.back() != '[') text_ += ',';
    text_ += text;
  }
  void write(int64_t& number) { put(std::to_string(number)); }
  void write(bool& flag) { put(flag ? "true" : "false"); }
  void write(double& number) { put(std::to_string(number)); }
  void write(std::string& text) { put('"' + text + '"'); }
  template <class Item>
  void write(std::vector<Item>& items) {
    put("[");
    for (Item& item : items) write(item);
    text_ += ']';
  }
  template <class Message>
  void write(Message& message) {
    put("[");
    std::apply([this](auto&... field) { (write(field), ...); }, message.fields());
    text_ += ']';
  }

  std::string text_;
};
