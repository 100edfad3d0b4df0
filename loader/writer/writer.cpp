// An import starts as one transaction. If it ends within a second, that is all it is. Otherwise it
// decodes the photos that remain, to be sure of them, and only then begins to commit.
#include "loader/writer.h"

#include <chrono>

#include "loader/writer/attributes.h"
#include "loader/writer/batch.h"
#include "loader/writer/protocol_plan.h"
#include "loader/writer/repeats.h"
#include "store/db/schema.h"
#include "store/images/landmarks.h"
#include "store/images/poses.h"
#include "vision/decode.h"

namespace face::loader {
namespace {

using Action = ImageStep::Action;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::seconds commit_interval{1};

class Import {
 public:
  Import(store::Session& session, const WriteOptions& options)
      : session_(session), database_(session.database), options_(options), faults_(options_) {}

  ImportSummary run(const Dataset& dataset) {
    // A dry run takes no write lock, unless it needs empty tables to compare with.
    if (!options_.dry_run || store::stored_format(database_) != store::schema_format)
      transaction_.emplace(database_);
    store::create_schema(database_);

    ImagePlan images = plan_images(session_, dataset, options_, faults_);
    if (options_.dry_run || options_.skip_bad) check_photos(images.steps);
    report_bad_photos(images.steps);
    const SubjectChanges subjects = plan_subjects(database_, dataset, faults_);
    const auto protocols = plan_protocols(database_, dataset, images.steps, summary_, faults_);
    faults_.throw_if_any();

    if (!options_.dry_run) {
      write_poses(images);
      write_images(images.steps);
      for (const auto& [name, attributes] : subjects) set_attributes(database_, name, attributes);
      for (const ProtocolRows& protocol : protocols)
        write_protocol(database_, protocol, images.steps);
    }
    count(images.steps);
    add_notes(images);
    if (!options_.dry_run) transaction_->commit();
    return std::move(summary_);
  }

 private:
  void check_photos(std::span<ImageStep> steps) {
    const auto check = [&](size_t i) {
      ImageStep& step = steps[i];
      if (!step.decodes() || !step.fault.empty()) return;
      try {
        const Bytes photo = step.read();
        if (!step.fault.empty()) return;
        const vision::Pixels pixels = vision::decode(photo, vision::Channels::grey);
        store::check_landmarks(step.wanted.image.landmarks, pixels.width, pixels.height);
      } catch (const Error& error) {
        step.fault = error.what();
      }
    };
    session_.job().for_each(steps.size(), check, "checking photos");
    photos_checked_ = true;
  }

  void report_bad_photos(std::span<ImageStep> steps) {
    for (ImageStep& step : steps) {
      if (step.fault.empty() || step.action == Action::skip) continue;
      if (options_.skip_bad) {
        step.action = Action::skip;
        summary_.skipped.push_back(fmt::format("{}: {}", describe(*step.record), step.fault));
      } else {
        faults_.add(describe(*step.record), step.fault, "--skip-bad to leave out such photos");
      }
    }
  }

  void write_poses(ImagePlan& images) {
    store_poses(database_, images.poses);
    std::vector<vision::Pose*> unnamed;
    for (ImageStep& step : images.steps) {
      vision::Pose& pose = step.wanted.image.pose;
      if (step.decodes() && pose.name.empty() && pose.angles) unnamed.push_back(&pose);
    }
    name_poses(database_, unnamed);
  }

  void write_images(std::span<ImageStep> steps) {
    Clock::time_point last_commit = Clock::now();
    for (size_t done = 0; done < steps.size();) {
      const std::span<ImageStep> rest = steps.subspan(done);
      const size_t taken = store_batch(session_, rest, summary_);
      done += taken;
      if (session_.progress) session_.progress("importing", done, steps.size());

      const bool commit_due = done < steps.size() && Clock::now() - last_commit >= commit_interval;
      const bool check_rest = commit_due && !photos_checked_;
      if (check_rest) check_photos(rest.subspan(taken));
      report_bad_photos(check_rest ? rest : rest.first(taken));
      faults_.throw_if_any();
      if (commit_due) {
        transaction_->commit();
        transaction_.emplace(database_);
        last_commit = Clock::now();
      }
    }
  }

  void count(std::span<const ImageStep> steps) {
    for (const ImageStep& step : steps) {
      summary_.ids.push_back(step.id());
      if (step.action == Action::skip) continue;
      ++(step.action == Action::add && step.replaces == 0 ? summary_.added
         : step.action == Action::none                    ? summary_.unchanged
                                                          : summary_.updated);
      if (step.id() == 0 || has_face(database_, step.id())) continue;
      (step.has_several_faces ? summary_.several_faces : summary_.without_face)
          .push_back(step.record->name);
    }
  }

  void add_notes(const ImagePlan& images) {
    note_repeats(summary_.notes, database_, images.steps);
    note(summary_.notes, "kept as they were stored, though they have changed (see --on-conflict)",
         images.kept);
    std::vector<std::string> heif;
    for (const ImageStep& step : images.steps) {
      if (step.action == Action::add && step.needs_libheif) heif.push_back(step.record->name);
    }
    note(summary_.notes,
         "HEIC or AVIF photos, for which any machine that uses this database needs libheif", heif);
  }

  store::Session& session_;
  store::Database& database_;
  WriteOptions options_;
  Faults faults_;
  ImportSummary summary_;
  std::optional<store::Transaction> transaction_;
  bool photos_checked_ = false;
};

}  // namespace

ImportSummary write(store::Session& session, const Dataset& dataset, const WriteOptions& options) {
  return Import(session, options).run(dataset);
}

}  // namespace face::loader
