#pragma once

#include <deque>
#include <optional>

#include "explore/laboratory.h"
#include "inputs/random.h"

namespace opvet {

// Decides which members of a family to run, the most telling first. Each case aims at one size of one axis,
// draws the rest, and takes the next few probe steps in turn.
class Schedule {
 public:
  Schedule(const Laboratory& laboratory, std::vector<std::string> steps, std::uint64_t seed);

  Point next();
  // Says what became of the point that next() gave. Adds a warning to it if longer ones are too slow.
  void note(const Point& point, Attempt& attempt);
  // The size that the latest point was made for, if it was one.
  std::optional<std::size_t> aimed_size() const { return aim_.size; }
  // The latest point's aimed size is too slow to run, and so is any longer one.
  void stop_short();
  // A step that has shown a fault would only show it again.
  void drop_step(const std::string& step);
  const std::vector<std::string>& steps() const { return steps_; }

 private:
  struct Aim {
    std::optional<std::size_t> size;  // None: every size.
    std::int64_t value = 0;
    bool all_steps = false;
    bool crosses = false;  // This kind of shape is to meet each kind of layout and value.
    std::optional<std::pair<std::size_t, std::size_t>> option;  // A knob, and which of its options.
  };

  Aim next_aim();
  std::int64_t drawn_size(std::size_t index);
  void draw_sizes(Point& point);
  void draw_options(Point& point);
  std::vector<std::string> crossing_steps();
  void draw_steps(Point& point);
  bool is_too_slow_to_grow(Point point, double seconds) const;

  const Laboratory& laboratory_;
  const Family& family_;
  std::vector<std::string> steps_;
  std::vector<std::string> steps_due_;
  Random random_;
  std::deque<Aim> aims_;
  std::vector<Aim> crossings_;
  Aim aim_;
  std::size_t turn_ = 0;
  std::size_t drawn_aims_ = 0;
  int rejections_ = 0;                 // Of the present aim.
  std::vector<std::int64_t> longest_;  // For each size, the most that runs in good time.
};

}  // namespace opvet
