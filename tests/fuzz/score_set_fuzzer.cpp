// Score sets, through every function that takes one.
#include "tests/fuzz/blob.h"
#include "tests/fuzz/host.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  face::fuzz::attempt(
      {"SELECT score_summary(?1)",
       "SELECT eer(?1), eer_nearest(?1), eer_fvc(?1), eer_rocch(?1), eer_threshold(?1)",
       "SELECT auc(?1), d_prime(?1), cllr(?1), min_cllr(?1), fta(?1)",
       "SELECT hter(?1, 0), threshold_at_fmr(?1, 0.3), fnmr_at_fmr(?1, 0.3)",
       "SELECT * FROM roc(?1)", "SELECT det_svg('a', ?1), roc_svg('a', ?1)",
       R"(SELECT eer_interval(?1, '{"resamples": 100}'), eer_difference(?1, ?1, '{"resamples": 100}'))",
       "SELECT eer(score_set_merge(column1)) FROM (VALUES (?1), (?1))"},
      {face::fuzz::reseal({data, size})});
  return 0;
}
