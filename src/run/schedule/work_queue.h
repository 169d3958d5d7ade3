#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace opvet {

// Hands items to the workers of several devices, and takes back those of a device that will not open.
class WorkQueue {
 public:
  WorkQueue(std::size_t count, const std::vector<std::string>& devices,
            const std::map<std::size_t, std::string>& pinned);

  // Waits while an item that is out may yet come back. Nothing when this device has no more to do.
  std::optional<std::size_t> take(const std::string& device);
  void done(const std::string& device);
  enum class Fate : std::uint8_t { kept, dropped, last_dropped };
  // The device could not be opened for this item. One that keeps failing is dropped.
  Fate give_back(const std::string& device, std::size_t item);
  void stop();

 private:
  struct Device {
    std::deque<std::size_t> pinned;
    int failures = 0;
  };

  std::deque<std::size_t> shared_;
  std::map<std::string, Device> devices_;
  std::size_t out_ = 0;
  bool stopped_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace opvet
