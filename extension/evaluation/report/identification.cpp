#include "evaluation/report/identification.h"

#include <algorithm>
#include <limits>

#include "evaluation/report/results.h"
#include "metrics/rates.h"

namespace face::report {
namespace {

constexpr double never = -std::numeric_limits<double>::infinity();

constexpr std::string_view galleries_sql = R"(
  SELECT fold, pose, count(*) FROM (
    SELECT DISTINCT fold, pose, gallery_id, gallery_label, gallery_subject FROM main.face_scores
    WHERE run = ?1 AND split = ?2 AND genuine NOT NULL)
  GROUP BY fold, pose)";

constexpr std::string_view probes_sql = R"(
  SELECT fold, pose, count(*), max(genuine), genuine_rank(score, genuine), max(score)
  FROM main.face_scores WHERE run = ?1 AND split = ?2 AND genuine NOT NULL
  GROUP BY fold, pose, probe_id, probe_label, probe_subject)";

class Searches {
 public:
  // A search is a trial of its own: mated, it is accepted only at rank 1.
  void add(bool mated, size_t rank, double top_score, size_t comparisons) {
    ranks_.resize(std::max(ranks_.size(), comparisons));
    if (rank > 0) ++ranks_[rank - 1];
    top_scores_.add(mated && rank != 1 ? never : top_score, mated);
  }

  IdentificationRates finish(const std::vector<double>& fpirs) && {
    const metrics::ScoreSet scores = std::move(top_scores_).finish();
    IdentificationRates result{scores.genuine.size(), scores.impostor.size()};
    if (result.mated == 0) return result;
    size_t found = 0;
    for (const size_t at_rank : ranks_) {
      result.cmc.push_back(static_cast<double>(found += at_rank) / result.mated);
    }
    const auto fnir_at = [&](double fpir) -> std::optional<double> {
      const auto fnir = metrics::fnmr_at_fmr(scores, fpir);
      return fnir ? std::optional(std::max(*fnir, 1 - result.cmc.front())) : std::nullopt;
    };
    result.fnir_at_one_in_10 = fnir_at(0.1);
    result.fnir_at_one_in_100 = fnir_at(0.01);
    for (const double fpir : fpirs) result.fnirs[fpir] = fnir_at(fpir);
    return result;
  }

 private:
  std::vector<size_t> ranks_;
  metrics::ScoreSetBuilder top_scores_;
};

}  // namespace

IdentificationByPose identification_rates(store::Database& database, const std::string& run,
                                          const std::string& split,
                                          const std::vector<double>& fpirs) {
  // Sorting millions of listed trials would take a minute to show the same.
  const bool lists_templates = database.exists(
      "SELECT 1 FROM main.face_runs JOIN main.face_protocol_template_pairs USING (protocol)"
      " WHERE name = ?1",
      run);
  if (lists_templates ||
      database.exists("SELECT 1 FROM main.face_scores WHERE run = ?1 AND split = ?2"
                      " AND coalesce(probe_id, probe_label) IS NULL",
                      run, split)) {
    return {};
  }
  std::map<std::pair<std::string, std::string>, size_t> gallery_sizes;
  for (auto row = database.query(galleries_sql, run, split); row.step();) {
    gallery_sizes[{row.string(0), row.string(1)}] = row.integer(2);
  }

  std::map<std::optional<std::string>, Searches> searches;
  for (auto probe = database.query(probes_sql, run, split); probe.step();) {
    const size_t comparisons = probe.integer(2);
    const size_t gallery = gallery_sizes[{probe.string(0), probe.string(1)}];
    // A probe that is itself in the gallery is not compared with itself.
    if (comparisons < 2 || comparisons > gallery || comparisons + 1 < gallery) return {};
    for (const auto& pose : {std::optional(probe.string(1)), all_poses}) {
      searches[pose].add(probe.integer(3) != 0, probe.integer(4),
                         probe.is_null(5) ? never : probe.real(5), comparisons);
    }
  }
  IdentificationByPose results;
  for (auto& [pose, of_pose] : searches) results[pose] = std::move(of_pose).finish(fpirs);
  return results;
}

}  // namespace face::report
