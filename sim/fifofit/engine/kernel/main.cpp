// The kernel's process. It reads one message a line, runs on several threads, and answers in lines.
// engine/process.py is the other end.
#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <ctime>
#include <deque>
#include <fstream>
#include <iostream>
#include <map>
#include <thread>

#include "counter.h"
#include "pins.h"
#include "runner.h"
#include "stalls.h"

namespace {

FILE* replies;

template <class Message>
void send(Message message) {
  const std::string line = Writer::line(std::move(message));
  flockfile(replies);
  std::fputs(line.c_str(), replies);
  std::fflush(replies);
  funlockfile(replies);
}

double thread_seconds() {
  timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

std::shared_ptr<const Words> load_tape(const std::string& name) {
  static std::map<std::string, std::shared_ptr<const Words>> tapes;
  if (!name.empty() && !tapes[name]) {
    std::ifstream file(name, std::ios::binary | std::ios::ate);
    if (file.tellg() <= 0) throw std::runtime_error("no tape " + name);
    Words words(file.tellg() / 8);
    file.seekg(0).read(reinterpret_cast<char*>(words.data()), words.size() * 8);
    tapes[name] = std::make_shared<const Words>(std::move(words));
  }
  return tapes[name];
}

// Packs each word's payload as an end plays it: the bits in order, padded to whole words.
void save_tape(const Edge& edge) {
  Words packed;
  size_t at = 0;
  for (size_t i = 0; i < edge.tape.size(); ++i) {
    const size_t wire = i % edge.payload.size();
    if (!wire) at = 64 * packed.size();
    for (int bit = 0; bit < edge.spec->payload[wire].width_bits; ++bit, ++at) {
      packed.resize(at / 64 + 1);
      packed.back() |= (edge.tape[i] >> bit & 1) << at % 64;
    }
  }
  std::ofstream(edge.spec->tape, std::ios::binary)
      .write(reinterpret_cast<const char*>(packed.data()), packed.size() * 8);
}

EdgeReply reply_for(Edge& edge, int64_t traced_cycles) {
  // An end that was left out is offered what the other end answers.
  auto is_refused = [](const Port* port, const Port* other) {
    return !(port ? port->node->offer & port->bit() : other->node->answer & other->bit());
  };
  EdgeReply reply;
  reply.moved_words = edge.moved();
  if (const Port* writer = edge.writer; edge.spec->capacity)
    reply.used_words = edge.spec->capacity - std::min(writer->fewest_tokens, edge.fewest_before);
  if (edge.lap_count > 1) {
    reply.timed_laps = edge.lap_count - edge.timed.after_lap;
    reply.timed_cycles = edge.laps.back() - edge.timed.after_cycle;
  }
  reply.last_cycle = edge.last_cycle;
  reply.full = is_refused(edge.writer, edge.reader);
  reply.empty = is_refused(edge.reader, edge.writer);
  reply.curve_runs = edge.curve.finish();
  reply.sampled_words = edge.sampled_words;
  edge.occupancy.finish(traced_cycles, reply);
  return reply;
}

void simulate(const Request& request, const std::atomic<bool>& abandoned) {
  const double start = thread_seconds();
  Network network(request);
  RunReply reply;
  reply.ticket = request.spec.ticket;
  Runner runner(network, request.spec.limits, [&, told = time(nullptr)]() mutable {
    if (time(nullptr) > told + 1) {
      send(Heartbeat{reply.ticket, network.now});
      told = time(nullptr) - 1;
    }
    return !abandoned;
  });
  try {
    reply.stop = runner.run();
  } catch (const Unsettled&) {
    reply.stop = "unsettled";
  }
  reply.cycles = network.now;
  reply.leapt_cycles = runner.leapt_cycles();
  reply.period_cycles = runner.period_cycles;
  reply.latency_cycles = runner.latency();
  reply.stopped_node = network.stopped ? int64_t{network.stopped->index} : -1;
  for (Edge& edge : network.edges) {
    if (!edge.spec->tape.empty()) save_tape(edge);
    reply.jitter_cycles = std::max(reply.jitter_cycles, edge.timed.longest - edge.timed.shortest);
    EdgeReply& own =
        reply.edges.emplace_back(reply_for(edge, network.traced ? network.now + 1 : 0));
    if (runner.period_cycles) own.period_words = runner.period_words[&edge - network.edges.data()];
  }
  for (Node& node : network.nodes)
    if (node.activity) reply.activity.push_back(node.activity->finish(network.now));
  reply.cpu_seconds = thread_seconds() - start;
  send(std::move(reply));
}

class Workers {
 public:
  using Task = std::function<void(const std::atomic<bool>& abandoned)>;

  explicit Workers(int count) {
    while (count--) std::thread([this] { work(); }).detach();
  }
  void add(int64_t ticket, Task task) {
    std::lock_guard guard(lock_);
    abandoned_[ticket] = false;
    waiting_.emplace_back(ticket, std::move(task));
    arrived_.notify_one();
  }
  void abandon(int64_t ticket) {
    std::lock_guard guard(lock_);
    if (abandoned_.count(ticket)) abandoned_[ticket] = true;
  }

 private:
  void work() {
    for (std::unique_lock guard(lock_);;) {
      arrived_.wait(guard, [this] { return !waiting_.empty(); });
      const auto [ticket, task] = std::move(waiting_.front());
      waiting_.pop_front();
      const std::atomic<bool>& abandoned = abandoned_[ticket];
      guard.unlock();
      task(abandoned);
      guard.lock();
      abandoned_.erase(ticket);
    }
  }
  std::mutex lock_;
  std::condition_variable arrived_;
  std::deque<std::pair<int64_t, Task>> waiting_;
  std::map<int64_t, std::atomic<bool>> abandoned_;
};

}  // namespace

int main(int, char** argv) {
  // An unsliced node may print, so replies get standard output to themselves.
  replies = fdopen(dup(1), "w");
  dup2(2, 1);
  std::ios::sync_with_stdio(false);
  Workers workers(std::atoi(argv[1]));
  table_bytes_left = std::atoll(argv[2]);
  const bool is_reference = table_bytes_left < 0;  // which steps every cycle, by `interpret`
  may_assemble = !is_reference;
  std::map<int64_t, std::shared_ptr<Model>> models;
  std::map<int64_t, std::unique_ptr<Pins>> alone;  // by ticket
  auto request_for = [&](RunSpec spec) {
    if (is_reference) spec.limits.may_leap = false;
    auto request = std::make_shared<Request>(Request{std::move(spec)});
    for (int64_t number : request->spec.models) request->models.push_back(models.at(number));
    for (const EndSpec& end : request->spec.ends) request->tapes.push_back(load_tape(end.tape));
    return request;
  };
  for (std::string name, line; std::cin >> name && std::getline(std::cin, line);) {
    Reader reader(line.c_str());
    if (name == ModelSpec::kName) {
      const auto spec = reader.take<ModelSpec>();
      models[spec.number] = spec.library.empty()
                                ? std::make_shared<Model>(spec, reader.take<Program>())
                                : std::make_shared<Model>(spec);
    } else if (name == DropModel::kName) {
      models.erase(reader.take<DropModel>().number);
    } else if (name == RunSpec::kName) {
      const auto request = request_for(reader.take<RunSpec>());
      workers.add(request->spec.ticket,
                  [request](auto& abandoned) { simulate(*request, abandoned); });
    } else if (name == CounterQuery::kName) {
      const auto query = reader.take<CounterQuery>();
      const auto model = models.at(query.model);
      workers.add(query.ticket, [=](auto&) { send(CounterCheck(*model, query).run()); });
    } else if (name == StallQuery::kName) {
      const auto query = reader.take<StallQuery>();
      const auto request = request_for(query.run);
      workers.add(query.run.ticket, [=](auto&) { send(StallCheck(*request, query).run()); });
    } else if (name == PinQuery::kName) {
      const auto query = reader.take<PinQuery>();
      if (query.is_new) alone[query.ticket] = std::make_unique<Pins>(models.at(query.model));
      send(alone.at(query.ticket)->answer(query));
    } else if (name == Abandon::kName) {
      workers.abandon(reader.take<Abandon>().ticket);
    }
  }
  _exit(0);  // without waiting for runs that nobody will read
}
