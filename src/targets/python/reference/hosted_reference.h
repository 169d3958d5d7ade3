#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "targets/python/binding.h"
#include "targets/python/subject.h"
#include "targets/reference.h"

namespace opvet::python {

// A reference that runs in the Python host, with its plugin's hooks. Those are in reference_hooks.cpp, and
// the choice of its arguments is in reference_binding.cpp.
class HostedReference : public Reference {
 public:
  // `target` is how the Python callable under test takes the case; null when something else is under test.
  HostedReference(Workspace& workspace, Case& c, std::shared_ptr<Subject> subject, const Binding* target,
                  std::vector<std::string> needed_attributes = {});

  void customize(Tensors& inputs) override;
  std::optional<Expected> compute(const Tensors& inputs, Precision precision) override;
  bool transform(const Tensors& inputs, Tensors& actual, Expected& expected) override;
  std::optional<CustomVerdict> compare(const Tensors& inputs, const Tensors& actual,
                                       const Expected& expected) override;
  bool is_the_call_itself() const override;
  Tolerance tolerance(DType output) const override;
  Tensors third_party(const Tensors& inputs) override;
  std::vector<double> time_third_party(const Tensors& inputs, int repeats) override;

  // The case may go without a reference.
  bool optional() const;
  // For a call that was refused. Throws Error where it is the case that is wrong, as with mixed dtypes.
  void confirm_case_is_valid(const Tensors& inputs);
  // The shapes of what the reference returns when it is given no `out`.
  std::vector<Shape> result_shapes(const Tensors& inputs);
  // How many outputs the reference gave; nothing before it has run.
  std::optional<std::size_t> output_count() const { return output_count_; }
  // The size of each of those.
  const std::vector<std::int64_t>& result_elements() const { return result_elements_; }
  // Per output, the dtypes that are right where the reference leaves a choice; empty where it does not.
  const std::vector<std::vector<DType>>& dtype_choices() const { return dtype_choices_; }

  struct Change {
    std::size_t tensor;
    bool is_answer;  // The reference returns it, or returns nothing.
  };
  // The inputs that the forward call changes.
  std::vector<Change> changed_inputs(const Tensors& inputs);
  // A gradient for each output that autograd tracks. Later requests take the case's last tensors for these.
  Tensors incoming_gradients(const Tensors& inputs);
  // Adds what the host needs for a backward pass, and gives the inputs whose gradients it will return.
  std::vector<std::size_t> ask_for_gradients(nlohmann::json& request) const;

 private:
  enum class Purpose : std::uint8_t { values, shapes };

  Host& host() const { return workspace_.python(subject_->host); }
  bool shares_device() const;
  void bind_arguments();
  const Binding& reference_binding() const { return own_binding_ ? *own_binding_ : *target_; }
  Binding hook_binding() const;
  Binding bind_function(const Callee& callee) const;
  std::optional<DType> scalar_dtype() const;

  Tensors lend(const Tensors& inputs, const Binding& binding, Precision precision, bool trusted) const;
  nlohmann::json reference_request(const Tensors& passed, const Binding& declared, Precision precision,
                                   bool of_target) const;
  nlohmann::json survey(const Tensors& inputs, Tensors& passed,
                        const std::function<void(nlohmann::json&)>& ask);
  Tensors evaluate(const Tensors& inputs, Precision precision, Purpose purpose = Purpose::values);
  Tensors evaluate_widest(const Tensors& inputs, Precision& precision);
  const std::vector<DType>* unpromoted_dtypes(const Tensors& inputs);
  void expect_dtypes(const std::vector<DType>& unpromoted, Precision precision, Expected& expected);
  std::int64_t drawn_terms(const Tensors& inputs, const Expected& expected) const;
  std::string unchecked_reason(const Expected& expected, Precision precision) const;

  nlohmann::json comparison_request(const char* function, const Tensors& inputs, const Tensors& actual,
                                    const Expected& expected);
  std::optional<nlohmann::json> call_third_party(const Tensors& inputs, int repeats, Host*& rival);

  Workspace& workspace_;
  Case& case_;
  std::shared_ptr<Subject> subject_;
  const Binding* target_;
  std::vector<std::string> needed_attributes_;  // A plugin's golden must take these.
  std::optional<Binding> own_binding_;          // None when the reference takes the target's arguments.
  Precision ceiling_ = Precision::widest;
  bool owes_narrow_call_ = false;
  bool inputs_are_drawn_ = false;  // No file, maker or hook had a part in them.
  std::optional<std::size_t> output_count_;
  std::vector<std::int64_t> result_elements_;
  std::vector<std::vector<DType>> dtype_choices_;
  std::vector<std::size_t> marked_for_gradients_;  // By `customize_inputs`.
  std::vector<std::size_t> tracked_outputs_;
};

// Whether framework operators run on the CPU on this worker.
bool runs_on_cpu(const Workspace& workspace);

}  // namespace opvet::python
