// The model blob that face_models stores: training it, describing it and loading it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "methods/verifier.h"
#include "support/bytes.h"
#include "support/job.h"
#include "support/options.h"

namespace face::methods {

// Every name that face_train takes; each has a verify_<name> function.
std::vector<std::string_view> method_names();

// One image that a model learnt from. The fingerprint finds it again after a rename.
struct TrainedImage {
  std::string subject;
  std::string fingerprint;
  bool inherited = false;  // from a model that this one contains, such as a fusion's member
};

// The blob's header, which is cheap to read.
struct ModelInfo {
  std::string method;             // one of method_names(), or "yunet" for a detector
  std::string options;            // JSON, as resolved: training with them gives the same settings
  std::string requested_options;  // JSON, as the caller gave them
  std::vector<TrainedImage> images;
  Bytes held_out_scores;  // a score set over training subjects, each unseen when scored; or empty
};

// Throws Error for a damaged blob, as load_verifier() does.
ModelInfo describe_model(ByteView blob);

struct Permissions {
  bool unknown_networks = false;  // run an ONNX network whose checksum is no publisher's
};

std::shared_ptr<const Verifier> load_verifier(ByteView blob, const Permissions& permissions);

struct Sample {
  std::string subject;
  std::string fingerprint;
  std::shared_ptr<const vision::Face> face;
};

struct TrainingRequest {
  std::string method;
  Options options;
  Permissions permissions;
  // A stored model's blob, for options that name one. Called on the caller's thread only.
  std::function<Bytes(std::string_view name)> find_model;
};

// Throws Error for an unknown method or a bad option, before any photo is decoded.
void check_request(const TrainingRequest& request);
bool trains_on_colour(const TrainingRequest& request);

// Samples without a usable face are left out. The blob depends on neither their order nor the
// number of threads.
Bytes train(const TrainingRequest& request, std::span<const Sample> samples, Job& job);

}  // namespace face::methods
