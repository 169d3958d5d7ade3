#pragma once

#include <cmath>
#include <functional>

#include "run/trial.h"
#include "support/scratch.h"
#include "tensor/convert.h"

// An operator that runs inside the test, y = max(x, 0) on float32, so that the runner needs no host process.
namespace opvet {

using Kernel = std::function<void(const Tensor& x, const Tensor& y)>;

inline float& element(const Tensor& tensor, std::int64_t flat) {
  return *reinterpret_cast<float*>(tensor.at(flat));
}

template <class Real>
Real rectified(Real x) {
  return x < 0 ? 0 : x;
}

inline void right_kernel(const Tensor& x, const Tensor& y) {
  for (std::int64_t i = 0; i < x.elements(); ++i) element(y, i) = rectified(element(x, i));
}

// The right kernel, but for its last element on the shapes that `is_faulty` names.
inline Kernel wrong_where(const std::function<bool(const Shape&)>& is_faulty) {
  return [=](const Tensor& x, const Tensor& y) {
    right_kernel(x, y);
    if (x.elements() > 0 && is_faulty(x.shape)) element(y, x.elements() - 1) += 1;
  };
}

class InProcessCall : public Call, public Reference {
 public:
  explicit InProcessCall(const Kernel& kernel) : kernel_(kernel) {}

  Reference& reference() override { return *this; }
  bool takes_layout(std::size_t /*tensor*/, const Layout& /*layout*/) const override { return true; }

  Outcome run(const Tensors& staged, FillKind /*fill*/) override {
    kernel_(staged[0], staged[1]);
    return {.outputs = {staged[1]}};
  }

  std::optional<Expected> compute(const Tensors& inputs, Precision /*precision*/) override {
    const Tensor x = cast(inputs[0], DType::float64);
    const Tensor y = Tensor::allocate(DType::float64, x.shape);
    for (std::int64_t i = 0; i < x.elements(); ++i)
      y.as<double>()[i] = rectified(*reinterpret_cast<double*>(x.at(i)));
    return Expected{.outputs = {{.values = y, .dtype = DType::float32}}, .independent = true};
  }

 private:
  const Kernel& kernel_;
};

class InProcessTarget : public Target {
 public:
  explicit InProcessTarget(Kernel kernel) : kernel_(std::move(kernel)) {}

  std::unique_ptr<Call> bind(Case& c) override {
    if (c.tensors[0].dtype != DType::float32) throw Error("only float32 is offered");
    c.tensors[1].shape = c.tensors[0].shape;
    return std::make_unique<InProcessCall>(kernel_);
  }

 private:
  Kernel kernel_;
};

inline Case case_of_shape(const Shape& shape) {
  Case c{.name = "row", .op = "rectify", .outputs_stated = true};
  c.add_slot("x", Slot::Form::single, Role::input, {{.shape = shape}});
  c.add_slot("y", Slot::Form::single, Role::output, {{.shape = shape}});
  return c;
}

// One worker, whose only target is the kernel.
struct InProcess {
  explicit InProcess(Kernel kernel, std::vector<std::string> probes = {})
      : settings{.probes = std::move(probes), .out = scratch.path},
        state(settings, 1),
        worker(settings, state, "", 1) {
    worker.use_target(CaseKind::framework, std::make_unique<InProcessTarget>(std::move(kernel)));
  }

  Scratch scratch;
  RunSettings settings;
  RunState state;
  Worker worker;
};

}  // namespace opvet
