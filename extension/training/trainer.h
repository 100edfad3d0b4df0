// The one trainer: it checks the options, sorts the images into views, plans the pairs of views,
// has the method learn them, calibrates them and writes the model.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/header.h"
#include "model/verifier.h"
#include "training/calibration.h"
#include "training/plan.h"
#include "training/settings.h"

namespace face::methods {

// How a model would score its own training subjects if it had not seen them.
struct HeldOutTrials {
  std::vector<std::string> subjects;  // by their numbers in the trials
  std::vector<std::string> photos;    // fingerprints, likewise
  std::vector<Trial> trials;          // after calibration, and in both orders if it is symmetric
};

struct TrainingRequest {
  std::string method;
  Options options;
  Permissions permissions;
  // A stored model's blob, and the present names of the people that it learnt from, for options
  // that name one. Called on the caller's thread only.
  std::function<Bytes(std::string_view name)> find_model;
  std::function<std::vector<std::string>(std::string_view name)> find_subjects;
  // Optional: receives these, whether or not the model is calibrated.
  HeldOutTrials* held_out = nullptr;
};

// Of each planned pair: its held-out trials, and the line that calibrates it. A pair without a line
// is left out of the model.
using TrialsByPair = std::vector<std::vector<Trial>>;
using Lines = std::vector<std::optional<Calibration>>;

// The pairs that have a line, with it.
std::vector<TrainedPair> calibrated(std::span<const TrainedPair> pairs, const Lines& lines);

// One method's share of one training. The trainer calls its functions in the order given here.
class Learner {
 public:
  virtual ~Learner() = default;

  struct Traits {
    Needs needs;
    bool symmetric = false;        // whether a pair of views also serves with its sides exchanged
    bool uses_stand_ins = false;   // for second photos, where a view has too few
    bool works_untrained = false;  // so that too few subjects are no error
  };
  virtual Traits traits() const = 0;

  // The images to learn from, out of those that meet the needs. There may be none.
  virtual std::vector<Image> choose(std::vector<Image> images, Job& /*job*/) { return images; }

  // Fits every planned pair. If `calibrate` or the request asks for them, returns trials of
  // subjects that were held out. The population and the plan last until write() returns.
  virtual TrialsByPair learn(const Population& population, std::span<const PlannedPair> plan,
                             Job& job) = 0;

  // Of each planned pair that has one view: what a few training photos score against themselves.
  virtual std::vector<std::vector<double>> self_scores() const { return {}; }
  static constexpr Index self_scored_photos = 32;

  // The settings as they were chosen, and anything that it adds to the header. There are no lines
  // if it stays untrained.
  virtual Settings describe(const Lines& lines, ModelInfo& info) const = 0;

  virtual void write(const Lines& lines, ByteWriter& writer) const = 0;
};

struct Method {
  std::string_view name;
  std::vector<Setting> settings;  // in the order of tuning
  std::function<std::unique_ptr<Learner>(const TrainingRequest&, const Settings&)> start;
  std::function<Verifier::Parts(ByteReader& payload, const Permissions&)> load;
  uint32_t features = 1;  // see ModelInfo
};

// `own`, after those that every method has: seed, tune, calibrate and pairs.
std::vector<Setting> with_common_settings(std::vector<Setting> own);

// As given, or else each setting's fixed value. Throws Error for a bad option.
Settings checked_settings(const Method& method, const Options& options);

class Trainer {
 public:
  // Throws Error for a bad request, before any photo is decoded.
  Trainer(const Method& method, const TrainingRequest& request);

  Needs needs() const { return learner_->traits().needs; }

  // Images that lack what the method needs, or a subject, are left out. The blob depends on neither
  // their order nor the number of threads.
  Bytes train(std::vector<Image> images, Job& job) &&;

 private:
  Lines calibrate(TrialsByPair& trials, const Population& population,
                  std::span<const PlannedPair> plan, ModelInfo& info) const;

  const Method& method_;
  Options given_;
  Settings fixed_;
  HeldOutTrials* held_out_;
  std::unique_ptr<Learner> learner_;
};

}  // namespace face::methods
