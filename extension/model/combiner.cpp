#include "model/combiner.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace face::methods {

double Combiner::operator()(std::span<const double> scores) const {
  std::array<double, most_members> values{};
  for (size_t member = 0; member < inputs.size(); ++member) {
    const double confidence = inputs[member].weight * inputs[member].confidence(scores[member]);
    values[member] = rule() == Rule::total ? confidence : within_unit_range(confidence);
  }
  return calibration(combine(rule(), std::span(values).first(inputs.size())));
}

Scorer Combiner::compile(std::span<const Scorer* const> members) const {
  Index length = 0;
  for (size_t i = 0; i < members.size(); ++i)
    length += inputs[i].weight == 0 ? 0 : members[i]->length();
  const Encoder templates = Encoder::input(length);

  PairModel model{.rule = rule()};
  int start = 0;
  for (size_t i = 0; i < members.size(); ++i) {
    const auto& [line, weight] = inputs[i];
    if (weight == 0) continue;
    std::vector<int> places(members[i]->length());
    std::ranges::iota(places, start);
    start += std::ssize(places);
    const Encoder own = templates.select(places);
    Term term{.gallery = {own}, .probe = {own}};
    if (rule() == Rule::total && members[i]->is_inner_product()) {
      term.gallery.vector = own.times(weight * line.slope);
      term.constant = weight * line.intercept;
    } else {
      term.curve = {weight * line.intercept, weight * line.slope, 0};
      term.is_confidence = rule() != Rule::total;
      term.inner = std::make_shared<Scorer>(*members[i]);
    }
    model.experts.push_back({term});
  }
  Scorer scorer(model);
  scorer.calibrate(calibration);
  return scorer;
}

void Combiner::write(ByteWriter& writer) const {
  writer.value(choice);
  writer.value(calibration);
  for (const Input& input : inputs) writer.value(input);
}

Combiner Combiner::read(ByteReader& reader, size_t members) {
  const auto number = [&] {
    const auto value = reader.value<double>();
    reader.require(std::abs(value) <= 1e15, "a fusion's scale or weight is out of range");
    return value;
  };
  Combiner combiner{reader.value<uint8_t>()};
  reader.require(combiner.choice < choices.size(), "it has an unknown rule");
  combiner.calibration = {number(), number()};
  for (size_t member = 0; member < members; ++member) {
    combiner.inputs.push_back({{number(), number()}, number()});
  }
  reader.require(std::ranges::any_of(combiner.inputs, &Input::weight), "no member has any weight");
  return combiner;
}

}  // namespace face::methods
