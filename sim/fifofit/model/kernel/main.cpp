// The kernel's process. It reads one command per line, runs on several threads, and answers each
// run with one line of JSON. model/simulator.py is the other end.
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <thread>

#include "runner.h"

namespace {

struct Request {
  int64_t id = 0;
  Limits limits;
  std::vector<NodeSpec> nodes;
  std::vector<EdgeSpec> edges;
  std::atomic<bool> abandoned{false};
};

std::vector<std::unique_ptr<Model>> models;
std::map<std::string, std::shared_ptr<const Words>> tapes;
FILE* replies;

template <class Item>
void read_list(std::istream& in, std::vector<Item>& items, void (*read)(std::istream&, Item&)) {
  size_t count = 0;
  in >> count;
  items.resize(count);
  for (Item& item : items) read(in, item);
}

template <class Number>
void read_number(std::istream& in, Number& number) { in >> number; }

void read_node(std::istream& in, NodeSpec& node) {
  int model = 0;
  in >> model;
  if (model >= 0) {
    node.model = models.at(model).get();
    return;
  }
  EndSpec& end = node.end;
  std::string name;
  in >> end.burst_words >> end.idle_cycles >> end.limit_words >> end.stall_cycles >>
      end.stall_words >> end.seed >> end.tape_words >> name;
  if (!end.tape_words) return;
  if (!tapes[name]) {
    std::ifstream file(name, std::ios::binary | std::ios::ate);
    if (file.tellg() <= 0) throw std::runtime_error("no tape " + name);
    Words words(file.tellg() / 4);
    file.seekg(0).read(reinterpret_cast<char*>(words.data()), words.size() * 4);
    tapes[name] = std::make_shared<const Words>(std::move(words));
  }
  end.tape = tapes[name];
}

void read_edge(std::istream& in, EdgeSpec& edge) {
  in >> edge.writer >> edge.writer_port >> edge.reader >> edge.reader_port >> edge.capacity >>
      edge.latency >> edge.ready >> edge.first_words >> edge.lap_words >> edge.curve_words >>
      edge.tape_words >> edge.occupancy;
  read_list<std::pair<int, int>>(in, edge.bits, [](auto& from, auto& bit) { from >> bit.first >> bit.second; });
}

void read_request(std::istream& in, Request& request) {
  Limits& limits = request.limits;
  in >> request.id >> limits.anchor >> limits.max_cycles >> limits.max_laps >> limits.latency_cycles >>
      limits.watch_cycles >> limits.quiet_cycles >> limits.lap_cycles >> limits.patience_cycles >>
      limits.settle_laps;
  read_list(in, limits.outputs, read_number<int>);
  read_list(in, request.nodes, read_node);
  read_list(in, request.edges, read_edge);
}

template <class Items, class Write>
void write_list(std::ostream& out, Items&& items, Write write) {
  const char* separator = "";
  out << '[';
  for (auto&& item : items) {
    out << std::exchange(separator, ",");
    write(item);
  }
  out << ']';
}

template <class Items>
void write_numbers(std::ostream& out, const Items& items) {
  write_list(out, items, [&](int64_t number) { out << number; });
}

// The fields are those of runs.EdgeResult, in order.
void write_edge(std::ostream& out, Edge& edge, const Network& network, int64_t period_words) {
  // An end that was left out is offered what the other end answers.
  auto is_refused = [](const Port* port, const Port* other) {
    return !(port ? port->node->offer & port->bit : other->node->answer & other->bit);
  };
  const bool timed = edge.lap_count > 1;
  out << '[' << edge.moved() << ',' << period_words << ','
      << (edge.spec.capacity ? edge.spec.capacity - edge.writer->fewest_tokens : 0) << ','
      << (timed ? edge.lap_count - edge.midway[0] : 0) << ','
      << (timed ? edge.laps.back() - edge.midway[1] : 0) << ',' << edge.last_cycle << ','
      << is_refused(edge.writer, edge.reader) << ',' << is_refused(edge.reader, edge.writer) << ',';
  write_list(out, edge.curve.finish(), [&](const auto& run) { write_numbers(out, run); });
  if (edge.spec.occupancy) edge.occupancy.hold_until(network.now + 1);
  out << ',' << (int64_t{1} << edge.occupancy.shift) << ',';
  write_numbers(out, edge.occupancy.low);
  out << ',';
  write_numbers(out, edge.occupancy.high);
  out << ']';
  if (!edge.spec.tape_words) return;
  std::ofstream("edge" + std::to_string(&edge - network.edges.data()) + ".tape", std::ios::binary)
      .write(reinterpret_cast<const char*>(edge.tape.data()), edge.tape.size() * 4);
}

double thread_seconds() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

void answer(const Request& request) {
  const double start = thread_seconds();
  Network network(request.nodes, request.edges);
  Runner runner(network, request.limits, request.abandoned);
  const char* stop = "unsettled";
  try {
    stop = runner.run();
  } catch (const Unsettled&) {
  }
  std::ostringstream out;
  out << '[' << request.id << ",\"" << stop << "\"," << network.now << ',' << runner.period_cycles << ','
      << runner.latency() << ',' << thread_seconds() - start << ',';
  write_list(out, network.edges, [&](Edge& edge) {
    write_edge(out, edge, network, runner.period_cycles ? runner.period_words[&edge - network.edges.data()] : 0);
  });
  out << "]\n";
  flockfile(replies);
  std::fputs(out.str().c_str(), replies);
  std::fflush(replies);
  funlockfile(replies);
}

class Workers {
 public:
  explicit Workers(int count) {
    while (count--) std::thread([this] { work(); }).detach();
  }
  void add(std::shared_ptr<Request> request) {
    std::lock_guard guard(lock_);
    open_[request->id] = request;
    waiting_.push_back(request);
    arrived_.notify_one();
  }
  void abandon(int64_t id) {
    std::lock_guard guard(lock_);
    if (open_.count(id)) open_[id]->abandoned = true;
  }

 private:
  void work() {
    for (std::unique_lock guard(lock_);;) {
      arrived_.wait(guard, [this] { return !waiting_.empty(); });
      const auto request = waiting_.front();
      waiting_.pop_front();
      guard.unlock();
      answer(*request);
      guard.lock();
      open_.erase(request->id);
    }
  }
  std::mutex lock_;
  std::condition_variable arrived_;
  std::deque<std::shared_ptr<Request>> waiting_;
  std::map<int64_t, std::shared_ptr<Request>> open_;
};

}  // namespace

int main(int, char** argv) {
  // An unsliced node may print, so replies get standard output to themselves.
  replies = fdopen(dup(1), "w");
  dup2(2, 1);
  std::ios::sync_with_stdio(false);
  Workers workers(std::atoi(argv[1]));
  table_bytes_left = std::atoll(argv[2]);
  for (std::string command; std::cin >> command;) {
    if (command == "model") {
      ModelSpec spec;
      std::cin >> spec.library >> spec.symbol >> spec.ports >> spec.din_words >> spec.dout_words >>
          spec.sliced >> spec.double_clock;
      read_list(std::cin, spec.power_on, read_number<uint32_t>);
      models.push_back(std::make_unique<Model>(spec));
    } else if (command == "run") {
      auto request = std::make_shared<Request>();
      read_request(std::cin, *request);
      workers.add(request);
    } else if (int64_t id; command == "abandon" && std::cin >> id) {
      workers.abandon(id);
    }
  }
  _exit(0);  // without waiting for runs that nobody will read
}
