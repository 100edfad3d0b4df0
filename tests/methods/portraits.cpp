#include "tests/methods/portraits.h"

#include <map>
#include <tuple>

#include <fmt/core.h>

#include "metrics/rates.h"
#include "metrics/score_set.h"
#include "vision/chip.h"
#include "vision/decode.h"
#include "vision/render/synthetic.h"

namespace face::methods::portraits {
namespace {

Image render(int person, int yaw, int shot, int pitch) {
  const vision::Angles angles{static_cast<double>(yaw), static_cast<double>(pitch)};
  const vision::Portrait portrait = vision::render_synthetic(person, angles, shot);
  const Bytes file = vision::encode_png(portrait.photo);
  const std::string pose =
      yaw == 0 ? "front" : fmt::format("{}{}", yaw < 0 ? "left" : "right", std::abs(yaw));
  return {.subject = fmt::format("{:03}", person),
          .pose = {pose, angles},
          .landmarks = portrait.landmarks,
          .fingerprint = fingerprint(file),
          .chip = vision::cut_chip(file, portrait.landmarks, {.grey = true})};
}

const Matcher& matcher_for(const Verifier& verifier, const Image& gallery, const Image& probe) {
  const Matcher* matcher = verifier.matcher(verifier.view_of(gallery.pose).value(),
                                            verifier.view_of(probe.pose).value());
  if (matcher == nullptr) throw std::out_of_range("no matcher for these poses");
  return *matcher;
}

}  // namespace

Image portrait(int person, int yaw, int shot, int pitch) {
  static std::map<std::tuple<int, int, int, int>, Image> rendered;
  Image& sample = rendered[{person, yaw, shot, pitch}];
  if (!sample.chip) sample = render(person, yaw, shot, pitch);
  return sample;
}

std::vector<Image> population(int people, const std::vector<int>& yaws, int shots) {
  std::vector<Image> samples;
  for (int person = 0; person < people; ++person) {
    for (const int yaw : yaws) {
      for (int shot = 0; shot < shots; ++shot) samples.push_back(portrait(person, yaw, shot));
    }
  }
  return samples;
}

Image posed(Image sample, const vision::Pose& pose) {
  sample.pose = pose;
  return sample;
}

Bytes train(std::string_view method, const std::vector<Image>& samples, std::string_view options,
            int threads) {
  Job job(threads);
  return Trainer(find_method(method), {std::string(method), Options::parse(options)})
      .train(samples, job);
}

std::shared_ptr<const Verifier> load(const Bytes& model) { return load_verifier(model, {}); }

double score(const Verifier& verifier, const Image& gallery, const Image& probe) {
  const Matcher& matcher = matcher_for(verifier, gallery, probe);
  return matcher.score(matcher.encode(gallery, Side::gallery).data(),
                       matcher.encode(probe, Side::probe).data());
}

double eer_of_strangers(const Verifier& verifier, int gallery_yaw, int probe_yaw) {
  constexpr int first = 900;
  constexpr int last = first + 11;
  metrics::ScoreSetBuilder scores;
  for (int gallery = first; gallery <= last; ++gallery) {
    for (int probe = first; probe <= last; ++probe) {
      scores.add(score(verifier, portrait(gallery, gallery_yaw, 0), portrait(probe, probe_yaw, 1)),
                 gallery == probe);
    }
  }
  return metrics::eer(std::move(scores).finish()).value();
}

}  // namespace face::methods::portraits
