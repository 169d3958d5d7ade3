#include "run/schedule/work_queue.h"

#include <algorithm>

namespace opvet {
namespace {

constexpr int kMostFailures = 3;

}  // namespace

WorkQueue::WorkQueue(std::size_t count, const std::vector<std::string>& devices,
                     const std::map<std::size_t, std::string>& pinned) {
  for (const std::string& device : devices) devices_[device];
  for (std::size_t item = 0; item < count; ++item) {
    const auto pin = pinned.find(item);
    const auto device = pin == pinned.end() ? devices_.end() : devices_.find(pin->second);
    (device == devices_.end() ? shared_ : device->second.pinned).push_back(item);
  }
}

std::optional<std::size_t> WorkQueue::take(const std::string& device) {
  std::unique_lock lock(mutex_);
  for (;; changed_.wait(lock)) {
    const auto own = devices_.find(device);
    if (stopped_ || own == devices_.end()) return std::nullopt;
    if (auto& items = own->second.pinned.empty() ? shared_ : own->second.pinned; !items.empty()) {
      const std::size_t item = items.front();
      items.pop_front();
      ++out_;
      return item;
    }
    const auto idle = [](const auto& other) { return other.second.pinned.empty(); };
    if (out_ == 0 && std::all_of(devices_.begin(), devices_.end(), idle)) return std::nullopt;
  }
}

void WorkQueue::done(const std::string& device) {
  const std::lock_guard lock(mutex_);
  if (const auto own = devices_.find(device); own != devices_.end()) own->second.failures = 0;
  if (--out_ == 0) changed_.notify_all();
}

WorkQueue::Fate WorkQueue::give_back(const std::string& device, std::size_t item) {
  const std::lock_guard lock(mutex_);
  --out_;
  shared_.push_front(item);
  changed_.notify_all();
  const auto own = devices_.find(device);
  if (own == devices_.end() || ++own->second.failures < kMostFailures) return Fate::kept;
  shared_.insert(shared_.end(), own->second.pinned.begin(), own->second.pinned.end());
  devices_.erase(own);
  return devices_.empty() ? Fate::last_dropped : Fate::dropped;
}

void WorkQueue::stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

}  // namespace opvet
