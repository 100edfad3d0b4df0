#include "store/gallery/search.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "store/gallery/gallery.h"
#include "store/images/subjects.h"

namespace face::store {
namespace {

using methods::Side;
using IdSet = std::optional<std::unordered_set<int64_t>>;

// The float at or just below a floor.
float rounded_down(double floor) {
  const auto nearest = static_cast<float>(std::clamp(floor, -1e38, 1e38));
  return nearest <= floor ? nearest : -INFINITY;
}

// One pass over the gallery, for probes that share a view.
class Scan {
 public:
  Scan(Snapshot& snapshot, const Model& model, const SearchRequest& request, Encodings probes,
       const IdSet& allowed)
      : snapshot_(snapshot),
        model_(model),
        job_(snapshot.session.job()),
        probes_(std::move(probes)),
        view_(probes_.front()->view.value()),
        gallery_(snapshot, model, request.gallery, view_),
        rankings_(probes_.size(), Ranking(request.k)),
        allowed_(allowed) {}

  std::vector<Ranking> run(bool may_save) && {
    gallery_.for_each_block(may_save, [&](const SearchBlock& block) {
      uint32_t place = 0;
      for (const SearchBlock::SameView& group : block.groups) {
        visit(group, place);
        place += group.ids.size();
      }
    });
    settle([](const Ranking&) { return true; });
    return std::move(rankings_);
  }

 private:
  // The usable probes and their templates, against one gallery view.
  struct ProbeTemplates {
    std::vector<size_t> probes;
    std::vector<const float*> templates;
  };

  void visit(const SearchBlock::SameView& group, uint32_t first_place) {
    job_.check();
    if (std::ranges::none_of(group.ids, [&](int64_t id) { return is_allowed(id); })) return;
    const ProbeTemplates& ready = templates_against(group);
    group.rounded ? screen(group, first_place, ready) : score_all(group, first_place, ready);
    settle(std::mem_fn(&Ranking::is_crowded));
  }

  // The surest candidates go first, since their exact scores rule out most of the others.
  template <typename IsDue>
  void settle(IsDue is_due) {
    std::vector<size_t> due;
    for (size_t probe = 0; probe < probes_.size(); ++probe) {
      if (is_due(rankings_[probe])) due.push_back(probe);
    }
    resolve(due, &Candidate::low);
    resolve(due, &Candidate::high);
    for (const size_t probe : due) rankings_[probe].keep_best();
  }

  // Scores those whose `bound` reaches the floor. All the probes' go together, in the order of the
  // file, so that no page of it is read twice.
  void resolve(std::span<const size_t> probes, double Candidate::* bound) {
    struct Wanted {
      int64_t image_id;
      size_t probe;
      Candidate* candidate;
      const float* presented;
    };
    std::vector<Wanted> wanted;
    for (const size_t probe : probes) {
      for (Candidate& candidate : rankings_[probe].candidates()) {
        if (candidate.is_resolved || candidate.*bound < rankings_[probe].floor()) continue;
        wanted.push_back({candidate.row.image_id, probe, &candidate,
                          template_for(*probes_[probe], Side::probe, candidate.row.view).data()});
      }
    }
    std::ranges::sort(wanted, {}, &Wanted::image_id);
    for (const auto& [image_id, probe, candidate, presented] : wanted) {
      if (candidate->high < rankings_[probe].floor()) continue;  // it has risen
      job_.check();
      const ExactRow& row = gallery_.exact_row(candidate->row);
      const methods::Matcher& matcher = *model_.verifier->matcher(row.view, view_);
      const double score = row.values.empty() ? NAN : matcher.score(row.values.data(), presented);
      rankings_[probe].resolve(*candidate, row.subject, score);
    }
  }

  bool is_allowed(int64_t id) const { return !allowed_ || allowed_->contains(id); }

  const ProbeTemplates& templates_against(const SearchBlock::SameView& group) {
    const int gallery_view = group.view;
    const bool has_references = group.references > 0;
    const auto [found, is_new] = against_.try_emplace({gallery_view, has_references});
    if (!is_new) return found->second;
    Comparer(snapshot_, model_).encode(probes_, Side::probe, {&gallery_view, 1});
    for (size_t probe = 0; probe < probes_.size(); ++probe) {
      if (!probes_[probe]->view || !(has_references || probes_[probe]->is_reference())) continue;
      found->second.probes.push_back(probe);
      found->second.templates.push_back(
          template_for(*probes_[probe], Side::probe, gallery_view).data());
    }
    return found->second;
  }

  void screen(const SearchBlock::SameView& group, uint32_t first_place,
              const ProbeTemplates& ready) {
    // Few enough to stay in the processor's nearest cache; enough to be worth a thread.
    constexpr size_t share = 8 * kernels::probes_at_once;
    job_.for_each((ready.probes.size() + share - 1) / share, [&](size_t part) {
      const size_t first = part * share;
      const size_t count = std::min(share, ready.probes.size() - first);
      const auto ranking = [&](size_t i) -> Ranking& { return rankings_[ready.probes[first + i]]; };
      float floors[share];
      for (size_t i = 0; i < count; ++i) floors[i] = rounded_down(ranking(i).floor());
      group.rounded->screen({&ready.templates[first], count}, floors, [&](const auto& bound) {
        const int64_t id = group.ids[bound.row];
        // A pair that will get no score must not raise the ranking's floor.
        const bool has_score = bound.row < group.references ||
                               probes_[ready.probes[first + bound.probe]]->is_reference();
        if (!has_score || !is_allowed(id)) return;
        Ranking& own = ranking(bound.probe);
        own.offer({{id, group.view, first_place + bound.row},
                   group.subject_hashes[bound.row],
                   bound.low,
                   bound.high});
        floors[bound.probe] = rounded_down(own.floor());
      });
    });
  }

  // For a matcher that is more than one inner product, and so has no bound.
  void score_all(const SearchBlock::SameView& group, uint32_t first_place,
                 const ProbeTemplates& ready) {
    Comparer comparer(snapshot_, model_);
    const Encodings images = comparer.describe(group.ids);
    comparer.encode(images, Side::gallery, {&view_, 1});
    for (uint32_t row = 0; row < images.size(); ++row) {
      job_.check();
      if (!is_allowed(group.ids[row])) continue;
      for (const size_t probe : ready.probes) {
        if (const std::optional<double> score = comparer.score(images[row], probes_[probe])) {
          rankings_[probe].offer({{group.ids[row], group.view, first_place + row},
                                  group.subject_hashes[row],
                                  *score,
                                  *score});
        }
      }
    }
  }

  Snapshot& snapshot_;
  const Model& model_;
  Job job_;
  Encodings probes_;
  int view_;
  Gallery gallery_;
  std::vector<Ranking> rankings_;
  const IdSet& allowed_;
  std::map<std::pair<int, bool>, ProbeTemplates> against_;
};

IdSet images_of(Database& database, const std::optional<std::vector<std::string>>& subjects) {
  if (!subjects) return std::nullopt;
  std::unordered_set<int64_t> ids;
  for (const std::string& name : *subjects) {
    const std::string subject = subject_named(database, name);
    const auto own =
        database.integers("SELECT id FROM main.face_images WHERE subject = ?1", subject);
    ids.insert_range(own);
  }
  return ids;
}

}  // namespace

std::vector<std::vector<Hit>> search(Snapshot& snapshot, const Model& model,
                                     const SearchRequest& request,
                                     std::span<const Operand> probes) {
  require_gallery(snapshot.database, request.gallery);
  return search(snapshot, model, request, Comparer(snapshot, model).describe(probes));
}

std::vector<std::vector<Hit>> search(Snapshot& snapshot, const Model& model,
                                     const SearchRequest& request, const Encodings& faces) {
  const IdSet allowed = images_of(snapshot.database, request.subjects);
  std::map<int, std::vector<size_t>> by_view;
  for (size_t i = 0; i < faces.size(); ++i) {
    if (!faces[i]->fault.empty()) throw Error("{}", faces[i]->fault);
    if (faces[i]->view) by_view[*faces[i]->view].push_back(i);
  }

  std::vector<std::vector<Hit>> hits(faces.size());
  for (const auto& [view, members] : by_view) {
    Encodings same_view;
    for (const size_t i : members) same_view.push_back(faces[i]);
    std::vector<Ranking> rankings =
        Scan(snapshot, model, request, std::move(same_view), allowed).run(request.may_save);
    for (size_t i = 0; i < members.size(); ++i) hits[members[i]] = rankings[i].take_hits();
  }
  return hits;
}

size_t probes_per_search(size_t k) {
  constexpr size_t candidates_in_all = 5'000'000;
  return std::max<size_t>(1, candidates_in_all / Ranking::most_candidates(k));
}

}  // namespace face::store
