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

Sample render(int person, int yaw, int shot) {
  const vision::Angles angles{.yaw = static_cast<double>(yaw)};
  const vision::Portrait portrait = vision::render_synthetic(person, angles, shot);
  const Bytes file = vision::encode_png(portrait.photo);
  const std::string pose =
      yaw == 0 ? "front" : fmt::format("{}{}", yaw < 0 ? "left" : "right", std::abs(yaw));
  const vision::Face face{
      {pose, angles}, portrait.landmarks, vision::cut_chip(file, portrait.landmarks, false)};
  return {fmt::format("{:03}", person), fingerprint(file), std::make_shared<vision::Face>(face)};
}

const Matcher& matcher_for(const Verifier& verifier, const Sample& gallery, const Sample& probe) {
  const Matcher* matcher = verifier.matcher(verifier.view_of(gallery.face->pose).value(),
                                            verifier.view_of(probe.face->pose).value());
  if (matcher == nullptr) throw std::out_of_range("no matcher for these poses");
  return *matcher;
}

}  // namespace

Sample portrait(int person, int yaw, int shot) {
  static std::map<std::tuple<int, int, int>, Sample> rendered;
  Sample& sample = rendered[{person, yaw, shot}];
  if (!sample.face) sample = render(person, yaw, shot);
  return sample;
}

std::vector<Sample> population(int people, const std::vector<int>& yaws, int shots) {
  std::vector<Sample> samples;
  for (int person = 0; person < people; ++person) {
    for (const int yaw : yaws) {
      for (int shot = 0; shot < shots; ++shot) samples.push_back(portrait(person, yaw, shot));
    }
  }
  return samples;
}

Sample posed(Sample sample, const vision::Pose& pose) {
  auto face = std::make_shared<vision::Face>(*sample.face);
  face->pose = pose;
  sample.face = std::move(face);
  return sample;
}

Bytes train(std::string_view method, const std::vector<Sample>& samples, std::string_view options,
            int threads) {
  Job job(threads);
  return methods::train({std::string(method), Options::parse(options)}, samples, job);
}

std::shared_ptr<const Verifier> load(const Bytes& model) { return load_verifier(model, {}); }

double score(const Verifier& verifier, const Sample& gallery, const Sample& probe) {
  const Matcher& matcher = matcher_for(verifier, gallery, probe);
  return matcher.score(matcher.encode(*gallery.face, Side::gallery).data(),
                       matcher.encode(*probe.face, Side::probe).data());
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
