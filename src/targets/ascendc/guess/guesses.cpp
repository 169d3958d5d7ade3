#include "targets/ascendc/guess/guesses.h"

#include <algorithm>
#include <deque>
#include <map>
#include <set>

#include "inputs/overrides.h"
#include "targets/ascendc/binding.h"
#include "targets/ascendc/guess/likely_values.h"
#include "targets/ascendc/guess/sketch.h"
#include "targets/ascendc/inference.h"

namespace opvet::ascendc {
namespace {

constexpr double kMostOutputElements = 1 << 22;
// Each may cost a compilation of the kernel.
constexpr std::size_t kMostOfEachOrigin = 4;
constexpr std::size_t kMostOtherDtypes = 2;
// Each costs a new host process.
constexpr std::size_t kMostFaults = 12;
constexpr std::size_t kMostRepairs = 1500;

bool holds_data(const Case& c, std::size_t tensor) {
  return c.role(tensor) == Role::input && !c.tensors[tensor].structural;
}

// Wide integers beside other data are taken for positions in it, and so stay below every dim that it has.
bool keep_indices_in_range(Case& c) {
  const auto is_index = [&](std::size_t tensor) {
    const TensorSpec& spec = c.tensors[tensor];
    const auto differs = [&](const TensorSpec& other) { return other.dtype != spec.dtype; };
    return holds_data(c, tensor) && is_integral(spec.dtype) && size_of(spec.dtype) >= 4 &&
           (names_an_index(c.slots[spec.slot].name) ||
            (tensor > 0 && std::ranges::any_of(c.tensors, differs)));
  };
  std::int64_t bound = 0;
  for (std::size_t tensor = 0; tensor < c.tensors.size(); ++tensor) {
    const Shape& shape = c.tensors[tensor].shape;
    if (is_index(tensor) || c.tensors[tensor].structural || shape.empty() || shape == Shape{1}) continue;
    bound = bound == 0 ? std::ranges::min(shape) : std::min(bound, std::ranges::min(shape));
  }
  bool has_indices = false;
  for (std::size_t tensor = 0; tensor < c.tensors.size(); ++tensor) {
    if (!is_index(tensor)) continue;
    c.tensors[tensor].data = {.stated = true, .low = 0, .high = std::max<long double>(bound - 1, 0)};
    has_indices = true;
  }
  return has_indices;
}

bool is_coefficient(const Case& c, std::size_t tensor) {
  return holds_data(c, tensor) && is_floating(c.tensors[tensor].dtype) &&
         element_count(c.tensors[tensor].shape) == 1;
}

// A rate, a penalty or an epsilon is rarely valid below zero.
void keep_coefficients_positive(Case& c) {
  for (std::size_t tensor = 1; tensor < c.tensors.size(); ++tensor) {
    if (is_coefficient(c, tensor)) c.tensors[tensor].data = {.stated = true, .low = 0.125, .high = 0.875};
  }
}

std::string usable_format(const Sketch::Parameter& sketched, const Parameter& parameter) {
  static const std::set<std::string> kPlain = {"ND",    "NCHW", "NHWC", "NCDHW",
                                               "NDHWC", "NCL",  "HWCN", "DHWCN"};
  return kPlain.contains(sketched.format) ? sketched.format : parameter.format;
}

// An attribute such as num_split says it best, then the sketch, then an input list.
std::size_t output_list_length(const Sketch& sketch, std::size_t sketched, std::size_t of_inputs) {
  constexpr long double kLongest = 256;
  for (const auto& [name, value] : sketch.attributes.as_fields()) {
    if ((name == "num" || name.starts_with("num_")) && value->is_number() && value->as_number() >= 1 &&
        value->as_number() <= kLongest)
      return static_cast<std::size_t>(value->as_number());
  }
  return sketched > 0 ? sketched : of_inputs > 0 ? of_inputs : kListLength;
}

// The outputs' shapes are left open unless `with_outputs`.
Case make_case(const Definition& definition, const Sketch& sketch, Case c, bool with_outputs) {
  c.outputs_stated = true;
  c.attributes = sketch.attributes;
  std::size_t list_length = 0;
  for (std::size_t index = 0; index < sketch.parameters.size(); ++index) {
    const bool is_input = index < definition.inputs.size();
    const Parameter& parameter =
        is_input ? definition.inputs[index] : definition.outputs[index - definition.inputs.size()];
    const Sketch::Parameter& sketched = sketch.parameters[index];
    std::vector<Shape> shapes = sketched.members;
    if (parameter.is_list && list_length == 0) list_length = shapes.size();
    if (!is_input && (!with_outputs || shapes.empty())) {
      shapes.assign(parameter.is_list ? output_list_length(sketch, shapes.size(), list_length) : 1,
                    kUnknownRank);
    }
    if (!sketched.constant.is_none()) c.attributes.set(parameter.name, sketched.constant);
    const std::string format = usable_format(sketched, parameter);
    std::vector<TensorSpec> members;
    members.reserve(shapes.size());
    for (const Shape& shape : shapes)
      members.push_back(
          {.dtype = sketch.column[index], .shape = shape, .format = format, .original_format = format});
    c.add_slot(parameter.name, Slot::Form::list, is_input ? Role::input : Role::output, std::move(members));
  }
  // An operator with no outputs can only work in place.
  if (definition.outputs.empty() && c.slots[0].count > 0) {
    std::vector<TensorSpec> members(c.tensors.begin(),
                                    c.tensors.begin() + static_cast<std::ptrdiff_t>(c.slots[0].count));
    for (std::size_t member = 0; member < members.size(); ++member) members[member].reuses = member;
    c.add_slot("", Slot::Form::list, Role::output, std::move(members));
  }
  match_slots(definition, c);
  return c;
}

// Completes the case, or throws Refusal or Fault.
void try_case(Operator& op, Case& c) {
  Node node = make_node(op.definition, c);
  const std::vector<NodeTensor*> outputs = flatten(node.outputs);
  if (std::ranges::any_of(outputs, [](const NodeTensor* output) { return !is_known(output->spec.shape); }))
    assign_shapes(op, node);
  const std::vector<NodeTensor*> inputs = flatten(node.inputs);
  double all = 0;
  for (NodeTensor* output : outputs) {
    // Its room is then what the data takes.
    if (output->spec.shape_from_data && !is_known(output->spec.shape) && !inputs.empty())
      output->set_shape({element_count(inputs[0]->spec.shape) *
                         std::max<std::int64_t>(std::ssize(inputs[0]->spec.shape), 1)});
    if (!is_known(output->spec.shape))
      throw Refusal("shape inference gives an output " + shape_text(output->spec.shape));
    double elements = 1;
    for (const std::int64_t dim : output->spec.shape) elements *= static_cast<double>(dim);
    all += elements;
  }
  if ((all == 0 && !outputs.empty()) || all > kMostOutputElements)
    throw Refusal(fmt::format("its outputs have {} elements", all));
  store_outputs(node, c);
  op.tile(node);
}

Guess with_doubts(const Operator& op, Case c, bool outputs_from_test) {
  Guess guess{.assumes_outputs =
                  outputs_from_test || (!op.definition.infers_shapes && !op.definition.outputs.empty())};
  keep_coefficients_positive(c);
  guess.has_indices = keep_indices_in_range(c);
  std::size_t data_inputs = 0;
  bool all_alike = true;
  for (std::size_t tensor = 0; tensor < c.tensors.size(); ++tensor) {
    data_inputs += holds_data(c, tensor) ? 1 : 0;
    all_alike &= c.tensors[tensor].structural || c.tensors[tensor].shape == c.tensors[0].shape;
  }
  guess.relates_shapes = data_inputs > 1 && !all_alike;
  for (const Value& key : c.attributes.keys()) {
    const auto attribute = std::ranges::find(op.definition.attributes, key.as_text(), &Attribute::name);
    if (attribute == op.definition.attributes.end() || attribute->fallback != c.attributes.get(key.as_text()))
      guess.chosen.push_back(key.as_text());
  }
  guess.c = std::move(c);
  return guess;
}

// Guesses that differ from this one in what tiling does not care about, but a kernel or a reference may.
std::vector<Guess> variants_of(const Guess& guess) {
  constexpr std::int64_t kMostListedIndices = 64;
  Guess distinct = guess;
  Guess scalars = guess;
  Guess positive = guess;
  bool has_distinct = false;
  bool has_scalars = false;
  for (std::size_t tensor = 1; tensor < guess.c.tensors.size() && guess.c.role(tensor) == Role::input;
       ++tensor) {
    const TensorSpec& spec = guess.c.tensors[tensor];
    const std::string& name = guess.c.slots[spec.slot].name;
    const Shape& data = guess.c.tensors[0].shape;
    if (spec.data.stated && spec.shape.size() == 1 && !data.empty() &&
        spec.shape[0] <= std::min(data[0], kMostListedIndices) && guess.c.slots[spec.slot].count == 1) {
      std::vector<Value> positions;
      for (std::int64_t position = spec.shape[0]; position-- > 0;)
        positions.push_back(Value::integer(position));
      distinct.c.attributes.set(name, Value::sequence(Value::Kind::list, std::move(positions)));
      has_distinct = true;
    }
    if (const Value& constant = guess.c.attributes.get(name); spec.structural && spec.shape == Shape{1}) {
      if (constant.items().size() == 1) scalars.c.attributes.set(name, constant.items()[0]);
      scalars.c.tensors[tensor].shape.clear();
      has_scalars = true;
    }
  }
  for (std::size_t tensor = 0; tensor < guess.c.tensors.size(); ++tensor) {
    DataSpec& data = positive.c.tensors[tensor].data;
    if (holds_data(guess.c, tensor) && !data.stated) data = {.stated = true, .low = 1, .high = 2};
  }
  std::vector<Guess> variants = {std::move(positive)};
  // An exponent or a count that is held in a float may have to be whole.
  Guess whole = guess;
  bool has_coefficients = false;
  for (std::size_t tensor = 1; tensor < guess.c.tensors.size(); ++tensor) {
    if (!is_coefficient(guess.c, tensor)) continue;
    whole.c.tensors[tensor].data = {.stated = true, .low = 2, .high = 2};
    has_coefficients = true;
  }
  if (has_coefficients) variants.push_back(std::move(whole));
  if (has_distinct) variants.push_back(std::move(distinct));
  if (has_scalars) variants.push_back(std::move(scalars));
  return variants;
}

// Every last dim that equals the first input's grows to whole repeats, for enough data to fill all cores.
Sketch widened(Sketch sketch) {
  constexpr std::int64_t kRepeat = 256;
  constexpr std::int64_t kElements = 1 << 15;
  const std::vector<Shape> first = sketch.parameters[0].members;
  if (first.empty() || first[0].empty() || !sketch.parameters[0].constant.is_none()) return sketch;
  const std::int64_t last = first[0].back();
  const std::int64_t wide =
      std::max<std::int64_t>(kElements / kRepeat * last / std::max<std::int64_t>(element_count(first[0]), 1),
                             1) *
      kRepeat;
  for (Sketch::Parameter& parameter : sketch.parameters) {
    for (Shape& shape : parameter.members) {
      if (!shape.empty() && shape.back() == last && !parameter.constant.is_sequence()) shape.back() = wide;
    }
  }
  return sketch;
}

std::string fingerprint(const Case& c) {
  std::string text = c.attributes.repr();
  for (const TensorSpec& spec : c.tensors)
    text += fmt::format("{}{}{}{}", spec.slot, name(spec.dtype), shape_text(spec.shape), spec.format);
  return text;
}

// "tiling refused it: file.cpp:12: what" gives the part up to the line.
std::string place_of(const std::string& refusal) {
  const std::size_t step = refusal.find(": ");
  return step == std::string::npos ? "" : refusal.substr(0, refusal.find(": ", step + 1));
}

class Guesser {
 public:
  Guesser(Operator& op, const Case& blank) : op_(op), blank_(blank) {}

  void try_all(const std::vector<Sketch>& sketches) {
    const std::size_t enough = accepted_.size() + kMostOfEachOrigin;
    const std::size_t most_faults = faulting_.size() + kMostFaults;
    for (const Sketch& sketch : sketches) {
      if (accepted_.size() >= enough || faulting_.size() >= most_faults || hangs_) return;
      const bool is_stated = sketch.origin != Sketch::Origin::definition;
      const bool infers = op_.definition.infers_shapes;
      const bool inferred = (infers || !is_stated) && try_one(sketch, false);
      if (inferred && infers && may_be_unset(accepted_.back().c)) {
        accepted_.back().assumes_outputs = true;
        try_one(with_assumed_outputs(sketch), true);
      } else if (is_stated) {
        try_stated_outputs(sketch);
      }
    }
  }

  // Checks come one after another, so a refusal from a new line is progress, and the latest is followed
  // first.
  void repair() {
    const std::size_t most_tried = tried_.size() + kMostRepairs;
    const std::size_t most_faults = faulting_.size() + kMostFaults;
    while (accepted_.empty() && !refused_.empty() && tried_.size() < most_tried &&
           faulting_.size() < most_faults) {
      const auto [sketch, refusal] = std::move(refused_.back());
      refused_.pop_back();
      try_all(repaired_sketches(sketch, op_.definition, refusal));
    }
  }

  // A fault may be in the code of one dtype alone, or in that for less than a repeat on each core.
  void try_relatives() {
    if (!first_accepted_) return;
    std::vector<Sketch> sketches = {widened(*first_accepted_)};
    std::set<DType> seen = {first_accepted_->column.front()};
    for (const Column& column : op_.definition.columns) {
      if (seen.size() <= kMostOtherDtypes && seen.insert(column.front()).second)
        sketches.emplace_back(*first_accepted_).column = column;
    }
    try_all(sketches);
  }

  std::vector<Guess> take() {
    if (accepted_.empty() && !faulting_.empty()) return {faulting_.front()};
    if (accepted_.empty()) {
      throw Skip("none of {} guessed cases is valid, so give a table with one; the first: {}", tried_.size(),
                 first_refusal_);
    }
    for (Guess& guess : accepted_) guess.assumes_outputs |= inference_in_doubt_;
    // What needs no guess beyond the sizes is worth most.
    std::ranges::stable_partition(accepted_, &Guess::is_certain);
    const std::vector<Guess> variants = variants_of(accepted_.front());
    accepted_.insert(accepted_.begin() + std::min<std::ptrdiff_t>(std::ssize(accepted_), 2), variants.begin(),
                     variants.end());
    for (std::size_t added = 0; added < 2 && !against_inference_.empty();
         ++added, against_inference_.pop_back())
      accepted_.push_back(std::move(against_inference_.back()));
    return std::move(accepted_);
  }

 private:
  // A scalar is also what an InferShape leaves that sets nothing.
  static bool may_be_unset(const Case& c) {
    for (std::size_t tensor = 0; tensor < c.tensors.size(); ++tensor) {
      if (c.role(tensor) != Role::input && !c.tensors[tensor].shape.empty()) return false;
    }
    return !c.tensors.front().shape.empty();
  }

  // Like the first input, unless the sketch says otherwise.
  Sketch with_assumed_outputs(Sketch sketch) const {
    for (Sketch::Parameter& output : std::span(sketch.parameters).subspan(op_.definition.inputs.size())) {
      if (output.members.empty() && !sketch.parameters[0].members.empty())
        output.members = {sketch.parameters[0].members[0]};
    }
    return sketch;
  }

  // Where inference accepts the sketch, they are a last resort, and only if they have other sizes.
  void try_stated_outputs(const Sketch& sketch) {
    const auto inferred = inferred_.find(fingerprint(make_case(op_.definition, sketch, blank_, false)));
    if (inferred == inferred_.end() || !op_.definition.infers_shapes) {
      try_one(sketch, true);
      return;
    }
    const auto agrees = [](const TensorSpec& own, const TensorSpec& other) {
      // Tests leave an output that they do not care about as a scalar.
      return !is_known(own.shape) || own.shape.empty() || own.shape_from_data ||
             element_count(own.shape) == element_count(other.shape);
    };
    const Case stated = make_case(op_.definition, sketch, blank_, true);
    if (std::ranges::equal(stated.tensors, inferred->second.tensors, agrees) || !try_one(sketch, true))
      return;
    against_inference_.push_back(std::move(accepted_.back()));
    accepted_.pop_back();
    inference_in_doubt_ |= sketch.origin == Sketch::Origin::own_api;
  }

  bool try_one(const Sketch& sketch, bool with_outputs) {
    Case c = make_case(op_.definition, sketch, blank_, with_outputs);
    const std::string mark = fingerprint(c);
    if (!tried_.insert(mark).second) return false;
    try {
      try_case(op_, c);
      inferred_.emplace(mark, c);
      if (!first_accepted_) first_accepted_ = sketch;
      accepted_.push_back(with_doubts(op_, std::move(c), with_outputs));
      return true;
    } catch (const Refusal& refusal) {
      const std::string said = refusal.what();
      if (tried_.size() == 1) first_refusal_ = said;
      if (refusals_.insert(place_of(said)).second) {
        refused_.emplace_back(sketch, said);
      } else if (refusals_.insert(said).second) {
        refused_.emplace_front(sketch, said);
      }
    } catch (const Error& error) {
      if (tried_.size() == 1) first_refusal_ = error.what();
    } catch (const Fault& fault) {
      faulting_.push_back(with_doubts(op_, std::move(c), with_outputs));
      hangs_ |= fault.finding().kind == FindingKind::timeout;
    }
    return false;
  }

  Operator& op_;
  const Case& blank_;
  std::set<std::string> tried_;
  std::map<std::string, Case> inferred_;  // Those of them that were accepted, with their outputs' shapes.
  std::string first_refusal_ = "it has no dtypes that a tensor can hold";
  std::set<std::string> refusals_;                      // Whole, and cut to their places.
  std::deque<std::pair<Sketch, std::string>> refused_;  // The first with each of those.
  std::vector<Guess> accepted_;
  std::vector<Guess> faulting_;
  std::vector<Guess> against_inference_;
  std::optional<Sketch> first_accepted_;
  bool inference_in_doubt_ = false;
  bool hangs_ = false;
};

}  // namespace

std::vector<Guess> guess_cases(Operator& op, const Case& blank) {
  if (op.definition.inputs.empty() && op.definition.outputs.empty())
    throw Skip("{} has no tensors", op.source.type);
  Guesser guesser(op, blank);
  const Definition definition = with_prototype_defaults(op.source, op.definition);
  guesser.try_all(sketches_from_unit_tests(op.source, definition, op.chip));
  guesser.try_all(sketches_from_definition(definition));
  // Last, since most are tiny.
  guesser.try_all(sketches_from_examples(op.source, definition));
  guesser.repair();
  guesser.try_relatives();
  op.forget_steps();
  return guesser.take();
}

Space space_of(const Definition& definition, const Case& c) {
  using Kind = Space::Parameter::Kind;
  Space space{.dtype_sets = definition.columns};
  const auto follows_dtype = [](const Attribute& attribute) { return names_a_dtype(attribute.name); };
  // Another column would need another value of that attribute.
  if (std::ranges::any_of(definition.attributes, follows_dtype) && !c.tensors.empty())
    std::erase_if(space.dtype_sets,
                  [&](const Column& column) { return column.back() != c.tensors.back().dtype; });
  for (const Attribute& attribute : definition.attributes) {
    // Nothing says which other numbers are valid.
    const bool keeps_default = c.source.file.empty() && !attribute.fallback.is_none();
    if (attribute.kind == "bool") {
      space.parameters.push_back(
          {attribute.name, Kind::choice, {Value::boolean(false), Value::boolean(true)}});
    } else if (attribute.kind == "float" && !keeps_default) {
      space.parameters.push_back(
          {attribute.name, Kind::scalar, {Value::real(1), Value::real(0), Value::real(-1)}});
    } else if (attribute.kind == "int" && names_an_axis(attribute.name)) {
      space.parameters.push_back(
          {attribute.name,
           Kind::choice,
           {Value::integer(0), Value::integer(1), Value::integer(-1), Value::integer(2)}});
    } else if (attribute.kind == "int" && names_a_size(attribute.name) && !keeps_default) {
      space.parameters.push_back({attribute.name, Kind::size, {}});
    }
  }
  return space;
}

}  // namespace opvet::ascendc
