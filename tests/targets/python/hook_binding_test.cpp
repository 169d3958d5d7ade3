#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"
#include "targets/python/binding.h"

namespace opvet::python {
namespace {

using Style = BindingRules::Hook;

// Offers: T: a tensor, O: an output, V: a value in the call, D: a default, K: a keyword beside the call.
// Parameters: "name", "name=" with a default, "*" and "**". Gives "parameter<offer" for each that is passed.
std::string bound(const std::string& call, const std::string& parameters, Style style = Style::by_position) {
  Case c;
  std::vector<Offer> offers;
  for (const std::string& word : split(call, ' ')) {
    const char kind = word[0];
    Offer& offer = offers.emplace_back(
        Offer{.name = word.substr(2), .ordered = kind != 'K', .spare = kind != 'T' && kind != 'V'});
    if (kind != 'T' && kind != 'O') continue;
    offer.slot = c.slots.size();
    c.add_slot(offer.name, Slot::Form::single, kind == 'T' ? Role::input : Role::output, {TensorSpec()});
  }
  Signature signature;
  for (const std::string& word : split(parameters, ' ')) {
    signature.more_positional |= word == "*";
    signature.more_keywords |= word == "**";
    if (word[0] != '*')
      signature.parameters.push_back(
          {.name = word.substr(0, word.find('=')), .required = word.back() != '='});
  }
  try {
    std::vector<std::string> pairs;
    for (const Argument& argument :
         bind_offers(c, offers, {signature}, {.hook = style}, "golden").arguments) {
      if (argument.given) pairs.push_back(argument.parameter.name + "<" + offers[argument.offer].name);
    }
    return fmt::to_string(fmt::join(pairs, " "));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(HookBinding, TensorsGoByPositionWhateverTheirNames) {
  EXPECT_EQ(bound("T:x T:y", "y x"), "y<x x<y");
  EXPECT_EQ(bound("T:x T:y V:alpha", "*"), "<x <y <alpha");
  EXPECT_EQ(bound("T:x T: K:shape K:mode", "x shape mode="), "x<x shape< mode<mode");
}

TEST(HookBinding, AValueNeverTakesAnothersPlace) {
  EXPECT_EQ(bound("T:x V:dim T:index", "a axis b"), "a<x axis<dim b<index");
  EXPECT_EQ(bound("T:x V:alpha V:beta", "x beta alpha"), "x<x beta<beta alpha<alpha");
  EXPECT_EQ(bound("T:x V:shape D:weight V:eps", "x shape eps"), "x<x shape<shape eps<eps");
  EXPECT_EQ(bound("T:x D:alpha K:device", "x device="), "x<x device<device");
}

TEST(HookBinding, AnOutputIsPassedOnlyWhereThereIsRoom) {
  EXPECT_EQ(bound("T:x O:out V:dim", "a b c"), "a<x b<out c<dim");
  EXPECT_EQ(bound("T:x O:out V:dim", "a axis"), "a<x axis<dim");
}

TEST(HookBinding, KeywordsAreExactAndTheRestGoesToKwargs) {
  EXPECT_EQ(bound("T:x K:axis", "x dim="), "x<x");
  EXPECT_EQ(bound("T:x K:axis", "x dim= **"), "x<x axis<axis");
}

TEST(HookBinding, WhatTheCaseSetsIsNeverLost) {
  using testing::HasSubstr;
  EXPECT_THAT(bound("T:x V:alpha", "x"), HasSubstr("no parameter for 'alpha'"));
  EXPECT_THAT(bound("T:x V:alpha", "x", Style::by_name), HasSubstr("no parameter for 'alpha'"));
  EXPECT_THAT(bound("T:x T:weight V:eps", "x eps **"), HasSubstr("no parameter for 'weight'"));
  EXPECT_THAT(bound("T:x", "x slope"), HasSubstr("no value for 'slope'"));
}

TEST(HookBinding, WithNoKnownOrderOutputsComeLast) {
  const auto unordered = [](const char* call, const char* parameters) {
    return bound(call, parameters, Style::by_kind);
  };
  EXPECT_EQ(unordered("T:a O:y V:s", "x alpha result"), "x<a alpha<s result<y");
  EXPECT_EQ(unordered("T:a O:y V:s", "x out alpha"), "x<a out<y alpha<s");
  EXPECT_EQ(unordered("T:a O:y", "x alpha="), "x<a");
  EXPECT_EQ(unordered("T:a T:b O:y K:dim", "x dim index out="), "x<a dim<dim index<b out<y");
}

TEST(HookBinding, ByNameTheUnclaimedFillTheRestInOrder) {
  EXPECT_EQ(bound("T:self T:bias", "x weight= bias=", Style::by_name), "x<self bias<bias");
  EXPECT_EQ(bound("T:self V:dim D:keepdim", "x axis scale=", Style::by_name), "x<self axis<dim");
}

}  // namespace
}  // namespace opvet::python
