#pragma once

#include <boost/context/fiber.hpp>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>

namespace opvet::sim {

// Code that runs on a stack of its own, and can pause.
class Fiber {
 public:
  template <typename Work>
  Fiber(std::uint8_t* stack, std::size_t bytes, Work work)
      : inner_(std::allocator_arg, LentStack{stack, bytes}, [this, work](boost::context::fiber&& outer) {
          outer_ = std::move(outer);
          try {
            work();
          } catch (const boost::context::detail::forced_unwind&) {
            throw;  // A paused fiber is being destroyed.
          } catch (...) {
            failure_ = std::current_exception();
          }
          return std::move(outer_);
        }) {}
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  // Runs it until it pauses or ends, and throws what it throws.
  void resume() {
    inner_ = std::move(inner_).resume();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }
  void pause() { outer_ = std::move(outer_).resume(); }
  bool has_ended() const { return !inner_; }

 private:
  struct LentStack {
    std::uint8_t* start;
    std::size_t bytes;

    boost::context::stack_context allocate() const {
      boost::context::stack_context stack;
      stack.size = bytes;
      stack.sp = start + bytes;
      return stack;
    }
    static void deallocate(boost::context::stack_context& /*stack*/) {}
  };

  std::exception_ptr failure_;
  boost::context::fiber outer_;
  boost::context::fiber inner_;
};

}  // namespace opvet::sim
