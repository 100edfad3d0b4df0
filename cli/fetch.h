// Fills the models folder.
#pragma once

#include "support/job.h"
#include "vision/networks/published.h"

namespace face::cli {

// Downloads those of the network's files that the folder lacks, and checks them.
void fetch(const vision::PublishedNetwork& network, Job& job);

}  // namespace face::cli
