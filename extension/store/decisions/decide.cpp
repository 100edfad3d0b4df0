#include "store/decisions/decide.h"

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
    const bool is_known_sound = face.flaw ? face.flaw->empty() : !model_.verifier->needs().photo;
    if (face.view && is_known_sound) return "";
    const std::string flaw = assess(snapshot_, model_, face).flaw;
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

// Null for an id or a vector.
const ByteView* photo_in(const Operand& operand, const Model& model) {
  return model.verifier->needs().vector ? nullptr : std::get_if<ByteView>(&operand);
}

struct ProbeFaces {
  Encodings faces;
  std::vector<Identification> places;  // with each one's number and box
};

ProbeFaces faces_in(Snapshot& snapshot, const Model& model, const Operand& probe,
                    std::optional<int> only) {
  Comparer comparer(snapshot, model);
  const ByteView* photo = photo_in(probe, model);
  if (photo == nullptr) {
    if (only.value_or(1) != 1)
      throw Error("face {} was asked for, but the probe is one face", *only);
    return {comparer.describe({&probe, 1}), {{.face = 1}}};
  }
  const std::vector<vision::Analysis> all =
      vision::analyse_all(*photo, model.verifier->needs().parts, *choose_detector(snapshot));
  if (only && !all.empty()) vision::require_face_number(*only, all.size());
  ProbeFaces found;
  for (int number = 1; number <= std::ssize(all); ++number) {
    if (only.value_or(number) != number) continue;
    found.faces.push_back(comparer.describe(image_from(all[number - 1])));
    found.places.push_back({number, all[number - 1].box});
  }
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

Decision decide(Snapshot& snapshot, const Model& model, const Operand& reference,
                const Operand& probe, const Deciding& deciding) {
  const Judge judge(snapshot, model, deciding, {});
  Comparer comparer(snapshot, model);
  Encodings faces;
  try {
    faces = comparer.describe({&reference, 1});
    const Encodings probes = deciding.face ? faces_in(snapshot, model, probe, deciding.face).faces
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

std::vector<Identification> identify(Snapshot& snapshot, const Model& model,
                                     const std::string& gallery, const Operand& probe,
                                     const Deciding& deciding) {
  require_gallery(snapshot.database, gallery);
  Attempt attempt{.gallery = gallery, .may_save = true};
  SearchRequest request{gallery, deciding.k};
  if (deciding.subject) {
    attempt.subject = enrolled_subject(snapshot.database, gallery, *deciding.subject);
    request.subjects = {*attempt.subject};
  }
  const ProbeFaces found = faces_in(snapshot, model, probe, deciding.face);
  const Encodings& faces = found.faces;
  const Judge judge(snapshot, model, deciding, attempt);
  if (faces.empty()) return {{.decision = judge.undecided("the probe " + no_face_flaw(snapshot))}};

  const std::vector<std::vector<Hit>> hits = search(snapshot, model, request, faces);
  std::vector<Identification> rows;
  for (size_t i = 0; i < faces.size(); ++i) {
    const auto add = [&](Decision decision) -> Identification& {
      Identification& row = rows.emplace_back(found.places[i]);
      row.decision = std::move(decision);
      return row;
    };
    if (hits[i].empty()) add(without_hit(snapshot, model, judge, attempt, *faces[i]));
    for (int rank = 0; const Hit& hit : hits[i]) {
      const std::shared_ptr<Encoded> enrolled = Comparer(snapshot, model).describe(hit.image_id);
      Identification& row = add(judge.decide(*enrolled, *faces[i], hit.score));
      row.rank = ++rank;
      row.candidate = hit;
    }
  }
  return rows;
}

}  // namespace face::store
