// Synthetic portraits as training samples, and short ways to train on and score them.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "methods/registry.h"

namespace face::methods::portraits {

// Its pose is named "front", "left30", "right45" and so on, whatever the pitch.
Image portrait(int person, int yaw, int shot = 0, int pitch = 0);

// Persons 0 to `people` - 1, each `shots` times at every yaw.
std::vector<Image> population(int people, const std::vector<int>& yaws, int shots = 1);

// The same sample with another pose.
Image posed(Image sample, const vision::Pose& pose);

Bytes train(std::string_view method, const std::vector<Image>& samples,
            std::string_view options = "{}", int threads = 1);

std::shared_ptr<const Verifier> load(const Bytes& model);

double score(const Verifier& verifier, const Image& gallery, const Image& probe);

// Over twelve people whom no population() holds, with another shot on each side.
double eer_of_strangers(const Verifier& verifier, int gallery_yaw, int probe_yaw);

}  // namespace face::methods::portraits
