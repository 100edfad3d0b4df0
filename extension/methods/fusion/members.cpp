#include "methods/fusion/members.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "methods/registry.h"
#include "model/member_source.h"
#include "support/error.h"

namespace face::methods {
namespace {

MemberChoice method_choice(const Options& entry, const Options& fusion) {
  entry.allow_only({"method", "options"});
  const std::string method = entry.text("method").value_or("");
  // Its own members would be stored models, which may have seen the subjects that are held out.
  if (method == fusion_name) fusion.reject("members", "methods other than fusion");
  Options options(entry.has("options") ? *entry.find("options") : Json::object());
  // With one seed, all members hold out the same subjects together.
  for (const std::string_view name : {"seed", "pairs", "cohort"}) {
    if (fusion.has(name) && !options.has(name)) {
      options = options.with(name, dump_json(*fusion.find(name)));
    }
  }
  check_request({method, options});
  return {method, options};
}

}  // namespace

std::vector<MemberChoice> member_choices(const Options& fusion) {
  const Json* entries = fusion.find("members");
  const auto is_entry = [&](const Json& entry) {
    return entry.is_object() ||
           (entry.is_string() && std::count(entries->begin(), entries->end(), entry) == 1);
  };
  if (entries == nullptr || !entries->is_array() || entries->size() < 2 ||
      entries->size() > most_members || !std::all_of(entries->begin(), entries->end(), is_entry)) {
    fusion.reject("members", fmt::format(R"(an array of 2 to {} different models, or methods as )"
                                         R"({{"method": ..., "options": ...}})",
                                         most_members));
  }
  std::vector<MemberChoice> choices;
  for (const Json& entry : *entries) {
    choices.push_back(entry.is_string() ? MemberChoice{entry.get<std::string>()}
                                        : method_choice(Options(entry), fusion));
  }
  const auto is_method = [](const MemberChoice& choice) { return choice.options.has_value(); };
  if (fusion.flag("cohort").value_or(false) && std::ranges::none_of(choices, is_method)) {
    fusion.reject("cohort", "none, since stored members stay as they were trained");
  }
  return choices;
}

Member::Member(const MemberChoice& choice, const TrainingRequest& fusion) : name_(choice.name) {
  if (choice.options) {
    request_ = fusion;
    request_->method = name_;
    request_->options = *choice.options;
    needs_ = Trainer(find_method(name_), *request_).needs();
    return;
  }
  blob_ = fusion.find_model(name_);
  header_ = open_model(blob_).info;
  if (header_.kind != ModelKind::verifier) {
    throw Error("member {} is a detector; expected a verifier", quote(name_));
  }
  if (fusion_depth(blob_) >= deepest_fusion) {
    throw Error("member {} already nests fusions {} deep, which is the limit", quote(name_),
                deepest_fusion);
  }
  present_subjects_ = fusion.find_subjects(name_);
  verifier_ = load_verifier(blob_, fusion.permissions);
  needs_ = verifier_->needs();
}

void Member::prepare(const std::vector<Image>& images, const std::vector<Image>& sample, Job& job) {
  if (!request_) return refuse_overlap(images);
  TrainingRequest request = *request_;
  const auto train = [&](const std::vector<Image>& some) {
    request.held_out = some.size() == sample.size() ? &held_out_ : nullptr;
    return Trainer(find_method(name_), request).train(some, job);
  };
  blob_ = train(images);
  header_ = open_model(blob_).info;
  verifier_ = load_verifier(blob_, request.permissions);
  if (sample.size() == images.size()) return;

  // Each method thins a large set in its own way, and the members would share few trials.
  Json chosen = Json::parse(request.options.dump());
  chosen.update(Json::parse(header_.options));
  request.options = Options(std::move(chosen));
  train(sample);
}

Json Member::description() const {
  if (is_stored()) return name_;
  return {{"method", name_}, {"options", Json::parse(header_.options)}};
}

// A member is too sure of the people that it learnt from, and would get the wrong scale and weight.
void Member::refuse_overlap(std::span<const Image> images) const {
  std::set<std::string_view> subjects(present_subjects_.begin(), present_subjects_.end());
  std::set<std::string_view> photos;
  for (const TrainedImage& image : header_.images) {
    subjects.insert(image.subject);
    photos.insert(image.fingerprint);
  }
  for (const Image& image : images) {
    if (!subjects.contains(image.subject) && !photos.contains(image.fingerprint)) continue;
    const bool by_name =
        std::ranges::contains(header_.images, image.subject, &TrainedImage::subject);
    throw Error(
        R"(member {} was trained on {}subject {}; a fusion needs subjects that no stored member saw, or the member as {{"method": "{}"}})",
        quote(name_), by_name ? "" : "an image of ", quote(image.subject), header_.method);
  }
}

}  // namespace face::methods
