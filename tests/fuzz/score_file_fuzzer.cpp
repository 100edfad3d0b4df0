// Other tools' score files, alone and in the groups that they come in.
#include "loader/scores/read.h"
#include "metrics/score_set.h"
#include "tests/fuzz/folder.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace face;
  const fuzz::Folder folder({data, size});
  if (folder.files().empty()) return 0;
  fuzz::allowing_refusal([&] {
    metrics::ScoreSetBuilder scores;
    loader::read_scores({.files = folder.files()}, [&](const loader::ScoreRow& trial) {
      scores.add(trial.score, trial.genuine, trial.gallery_subject, trial.probe_subject);
    });
  });
  return 0;
}
