#include "methods/model.h"

#include "methods/envelope.h"
#include "methods/method.h"

namespace face::methods {

ModelInfo describe_model(ByteView blob) { return open_model(blob).info; }

std::shared_ptr<const Verifier> load_verifier(ByteView blob, const Permissions& permissions) {
  OpenModel model = open_model(blob);
  auto verifier = find_method(model.info.method).load(model.info, model.payload, permissions);
  model.payload.require_end();
  return verifier;
}

void check_request(const TrainingRequest& request) {
  find_method(request.method).check_request(request);
}

bool trains_on_colour(const TrainingRequest& request) {
  return find_method(request.method).trains_on_colour(request);
}

Bytes train(const TrainingRequest& request, std::span<const Sample> samples, Job& job) {
  check_request(request);
  return find_method(request.method).train(request, samples, job);
}

}  // namespace face::methods
