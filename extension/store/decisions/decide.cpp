#include "store/decisions/decide.h"

#include <algorithm>
#include <cmath>

#include "store/decisions/assess.h"
#include "store/gallery/gallery.h"
#include "store/gallery/search.h"
#include "store/images/subjects.h"
#include "store/models/thresholds.h"

namespace face::store {
namespace {

// Turns scores into outcomes, for one attempt.
class Judge {
 public:
  Judge(Snapshot& snapshot, const Model& model, const Deciding& deciding, const Attempt& attempt)
      : snapshot_(snapshot),
        model_(model),
        threshold_(deciding.threshold),
        states_rate_(!deciding.threshold) {
    try {
      if (states_rate_) threshold_ = threshold_for(snapshot, model, deciding.rate, attempt);
    } catch (const NoThreshold& error) {
      no_threshold_ = error.what();
    }
  }

  Decision undecided(std::string reason) const {
    return {.threshold = threshold_, .reason = std::move(reason)};
  }

  // "the probe is blurred", or empty.
  std::string flaw(std::string_view whose, const Encoded& face) const {
    if (face.view && !model_.verifier->needs().photo) return "";
    const std::string flaw =
        face.view && face.flaw ? std::string(*face.flaw) : assess(snapshot_, model_, face).flaw;
    return flaw.empty() ? "" : fmt::format("the {} {}", whose, flaw);
  }

  Decision decide(const Encoded& reference, const Encoded& probe,
                  std::optional<double> score) const {
    const std::string reference_flaw = flaw("enrolled photo", reference);
    const std::string probe_flaw = flaw("probe", probe);
    const bool both_flawed = !reference_flaw.empty() && !probe_flaw.empty();
    const std::string flaws = reference_flaw + (both_flawed ? ", and " : "") + probe_flaw;
    if (!score && reference.view && probe.view && !both_flawed) {
      return undecided("the model was not trained to compare these two poses");
    }
    // A bare network gives every score, but no rate holds for these.
    if (!score || (both_flawed && states_rate_)) return undecided(flaws);
    if (!threshold_) return {.score = score, .reason = no_threshold_};
    if (*score >= *threshold_) return {Outcome::match, score, threshold_};
    return {Outcome::no_match, score, threshold_,
            fmt::format("the score is below the threshold{}{}", flaws.empty() ? "" : "; ", flaws)};
  }

 private:
  Snapshot& snapshot_;
  const Model& model_;
  std::optional<double> threshold_;
  bool states_rate_;
  std::string no_threshold_;
};

struct ProbeFaces {
  Encodings faces;
  std::vector<Identification> places;  // with each one's number and box
};

// `all` are the faces of a probe that is a photo.
ProbeFaces faces_in(Comparer& comparer, const Operand& probe,
                    const std::vector<vision::Analysis>& all, std::optional<int> only) {
  if (comparer.photo_in(probe) == nullptr) {
    if (only.value_or(1) != 1)
      throw Error("face {} was asked for, but the probe is one face", *only);
    return {comparer.describe({&probe, 1}), {{.face = 1}}};
  }
  if (only && !all.empty()) vision::require_face_number(*only, all.size());
  ProbeFaces found;
  for (int number = 1; number <= std::ssize(all); ++number) {
    if (only.value_or(number) != number) continue;
    found.faces.push_back(comparer.describe(image_from(all[number - 1])));
    found.places.push_back({number, all[number - 1].box});
  }
  return found;
}

// Photos are searched on all threads.
std::vector<ProbeFaces> faces_in(Snapshot& snapshot, const Model& model,
                                 std::span<const Operand> probes, std::optional<int> only) {
  Comparer comparer(snapshot, model);
  const bool has_photos =
      std::ranges::any_of(probes, [&](const Operand& probe) { return comparer.photo_in(probe); });
  const auto detector = has_photos ? choose_detector(snapshot) : nullptr;
  std::vector<std::vector<vision::Analysis>> analysed(probes.size());
  snapshot.session.job().for_each(has_photos ? probes.size() : 0, [&](size_t i) {
    if (const ByteView* photo = comparer.photo_in(probes[i]))
      analysed[i] = vision::analyse_all(*photo, model.verifier->needs().parts, *detector);
  });
  std::vector<ProbeFaces> found;
  found.reserve(probes.size());
  for (size_t i = 0; i < probes.size(); ++i)
    found.push_back(faces_in(comparer, probes[i], analysed[i], only));
  return found;
}

// The claimed subject as the gallery spells them.
std::string enrolled_subject(Database& database, const std::string& gallery,
                             const std::string& name) {
  std::string subject = subject_named(database, name);
  if (!database.exists("SELECT 1 FROM main.face_images CROSS JOIN main.face_enrolments"
                       " ON (gallery, image_id) = (?1, id) WHERE subject = ?2",
                       gallery, subject)) {
    throw Error("no subject named {} is enrolled in gallery {}", quote(name), quote(gallery));
  }
  return subject;
}

// Why a search had no hit.
Decision without_hit(Snapshot& snapshot, const Model& model, const Judge& judge,
                     const Attempt& attempt, const Encoded& probe) {
  if (!probe.view) return judge.undecided(judge.flaw("probe", probe));
  const std::vector<int64_t> enrolled = snapshot.database.integers(
      "SELECT id FROM main.face_enrolments JOIN main.face_images ON id = image_id"
      " WHERE gallery = ?1 AND (?2 IS NULL OR subject = ?2) LIMIT 1",
      attempt.gallery, attempt.subject);
  if (enrolled.empty()) return {.outcome = Outcome::no_match, .reason = "the gallery is empty"};
  return judge.decide(*Comparer(snapshot, model).describe(enrolled).front(), probe, std::nullopt);
}

}  // namespace

Deciding deciding_from(const Options& options) {
  Deciding deciding{.threshold = options.number("threshold", -HUGE_VAL, HUGE_VAL),
                    .face = options.integer("face", 1, 1'000'000),
                    .subject = options.text("subject")};
  deciding.rate = options.number("fmr", 0, 1).value_or(deciding.rate);
  deciding.k = options.integer("k", 1, max_search_k).value_or(deciding.k);
  if (deciding.rate == 0 || deciding.rate == 1) options.reject("fmr", "a fraction between 0 and 1");
  if (deciding.threshold && options.has("fmr"))
    throw Error("give either fmr or threshold, not both");
  return deciding;
}

std::string_view outcome_name(const Decision& decision) {
  return std::array{"match", "no match", "undecided"}.at(static_cast<size_t>(decision.outcome));
}

Decision decide(Snapshot& snapshot, const Model& model, const Operand& reference,
                const Operand& probe, const Deciding& deciding) {
  const Judge judge(snapshot, model, deciding, {});
  Comparer comparer(snapshot, model);
  Encodings faces;
  try {
    faces = comparer.describe({&reference, 1});
    const Encodings probes =
        deciding.face ? faces_in(snapshot, model, {&probe, 1}, deciding.face).front().faces
                      : comparer.describe({&probe, 1});
    if (probes.empty()) return judge.undecided("the probe " + no_face_flaw(snapshot));
    faces.push_back(probes.front());
  } catch (const vision::SeveralFaces&) {
    if (deciding.face && !faces.empty()) throw;
    return judge.undecided(faces.empty()
                               ? "the enrolled photo has several faces of similar size; crop it"
                               : "the probe has several faces of similar size; pick one with the "
                                 "option face (1 is the largest)");
  }
  return judge.decide(*faces[0], *faces[1], comparer.score(faces[0], faces[1]));
}

std::vector<std::vector<Identification>> identify(Snapshot& snapshot, const Model& model,
                                                  const std::string& gallery,
                                                  std::span<const Operand> probes,
                                                  const Deciding& deciding) {
  require_gallery(snapshot.database, gallery);
  Attempt attempt{.gallery = gallery, .may_save = true};
  SearchRequest request{gallery, deciding.k};
  if (deciding.subject) {
    attempt.subject = enrolled_subject(snapshot.database, gallery, *deciding.subject);
    request.subjects = {*attempt.subject};
  }
  const std::vector<ProbeFaces> found = faces_in(snapshot, model, probes, deciding.face);
  const Judge judge(snapshot, model, deciding, attempt);
  Encodings faces;
  for (const ProbeFaces& own : found) faces.append_range(own.faces);
  const auto hits =
      faces.empty() ? std::vector<std::vector<Hit>>() : search(snapshot, model, request, faces);

  std::vector<std::vector<Identification>> answers;
  for (size_t i = 0; const ProbeFaces& own : found) {
    std::vector<Identification>& rows = answers.emplace_back();
    if (own.faces.empty())
      rows.push_back({.decision = judge.undecided("the probe " + no_face_flaw(snapshot))});
    for (const Identification& place : own.places) {
      if (hits[i].empty())
        rows.emplace_back(place).decision = without_hit(snapshot, model, judge, attempt, *faces[i]);
      for (int rank = 0; const Hit& hit : hits[i]) {
        const std::shared_ptr<Encoded> enrolled = Comparer(snapshot, model).describe(hit.image_id);
        rows.push_back(
            {place.face, place.box, judge.decide(*enrolled, *faces[i], hit.score), ++rank, hit});
      }
      ++i;
    }
  }
  return answers;
}

}  // namespace face::store
