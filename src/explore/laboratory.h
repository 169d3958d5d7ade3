#pragma once

#include <chrono>
#include <cmath>
#include <optional>

#include "explore/family.h"
#include "run/schedule/worker.h"

namespace opvet {

// For a simulated kernel on a made case, in a search that has a time of its own.
inline constexpr double kMostSecondsOfALaunch = 12;
inline constexpr const char* kGuessOfSpeed = "that the simulator would be quick on it";

// What became of one made case.
struct Attempt {
  // The reference or the target's own rules say that it is no valid case.
  bool rejected() const { return record.status == Status::error || record.status == Status::skip; }
  bool failed() const { return record.status == Status::fail; }
  // The call was declined cleanly, and nothing else is wrong.
  bool refused() const { return raised() && step().empty(); }
  // The same, in the plain run or under a probe.
  bool raised() const;
  // Of a failure: its first finding, and the probe step that made it, if any.
  FindingKind kind() const { return record.findings.front().kind; }
  std::string step() const;
  // The "file:line" of a crash in a simulated operator; otherwise empty.
  std::string crash_site() const;
  // It was stopped at kMostSecondsOfALaunch, and may only be slow.
  bool ran_too_long() const;
  // Makes a failure a `skip` that tells the finding and asks for a row.
  void doubt(std::string_view guessed);

  Case c;  // As a table can hold it.
  Record record;
  double seconds = 0;
  bool is_doubtful = false;  // A made case that failed and may not be valid. Its record is a `skip`.
};

// Runs the members of one family on one worker.
class Laboratory {
 public:
  // `seconds` is the time allowed, from now; 0 for no limit.
  Laboratory(Worker& owner, const Family& members, double seconds);

  Attempt run(const Point& point, const std::string& name = {}, bool keep_failure = false) const;
  // The same in new processes, as a rerun would.
  Attempt run_afresh(const Point& point, const std::string& name = {}, bool keep_failure = false) const;
  bool out_of_time() const;
  double allowed_seconds() const { return seconds_ > 0 ? seconds_ : INFINITY; }

  Worker& worker;
  const Family& family;

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  double seconds_;
};

// A case as its target completes it.
struct BoundCase {
  Case c;
  std::string path;  // Call::path, when asked for.
};

// Nothing when the target rejects the case.
std::optional<BoundCase> bind_case(Worker& worker, Case c, bool with_path = false);

}  // namespace opvet
