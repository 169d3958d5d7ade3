#pragma once

#include <map>
#include <string>
#include <vector>

#include "explore/laboratory.h"

namespace opvet {

// What a user's operator rules out by raising an exception, where that is its author's right.
class Limits {
 public:
  // `family` is the laboratory's own.
  Limits(const Laboratory& laboratory, Family& family) : laboratory_(laboratory), family_(family) {}

  // Where the operator's own check declined a layout or a large size, runs the case again within that limit.
  void keep_within(Point& point, Attempt& attempt);
  // Models meet empty batches, so those may only be declined on purpose. Any exception declines another empty
  // axis.
  bool declines_as_empty(const Point& point, const Attempt& attempt);
  // A warning for each limit that was found since the last call.
  void add_warnings(Record& record);

 private:
  void lower_size(std::size_t index, Point& point, Attempt& attempt);
  void note(const std::string& subject, const Attempt& refusal);

  const Laboratory& laboratory_;
  Family& family_;
  std::map<std::string, std::string> untold_;  // By subject; empty once told.
};

}  // namespace opvet
