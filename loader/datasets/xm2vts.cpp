// XM2VTS's file names, and the protocol of Kim & Kittler.
#include "loader/datasets/xm2vts.h"

#include <algorithm>
#include <set>

#include "evaluation/split.h"
#include "loader/formats/pattern.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

const vision::Pose frontal_pose = {"frontal", vision::Angles{}};

// Darkened shots and profiles are named alike, so the nearest folder that says which decides.
std::string side_set(const File& file, const Xm2vtsOptions& options) {
  if (!options.sides.empty()) return options.sides;
  const std::string path = lower_case(absolute(file.path).parent_path().string());
  const auto last_mention = [&](std::string_view word, std::string_view disc) {
    return std::max(path.rfind(word) + 1, path.rfind(disc) + 1);  // 0 if there is none
  };
  const size_t darkened = last_mention("dark", "cds008");
  const size_t profile = last_mention("profile", "cds002");
  if (darkened == profile) {
    throw Error(
        "{} may be a darkened shot or a profile, and no folder says which; add --sides "
        "darkened or --sides profile",
        file.path.string());
  }
  return darkened > profile ? "darkened" : "profile";
}

std::optional<ListedImage> recognise_standard(const File& file, const Xm2vtsOptions& options) {
  static const Regex name(R"((\d{3})_([1-4])_([lr]?[12]))");
  const auto parts = name.match(lower_case(file.stem));
  if (!parts) return std::nullopt;
  const std::string &subject = (*parts)[0], &session = (*parts)[1], &shot = (*parts)[2];
  const std::string set = shot.size() == 1 ? "frontal" : side_set(file, options);
  const bool is_profile = set == "profile";
  return ListedImage{
      {.name = is_profile ? "xm2vts/profile/" + lower_case(file.stem)
                          : xm2vts_name(subject, set == "frontal" ? session + '_' + shot : shot),
       .subject = "xm2vts/" + subject,
       .pose = is_profile ? vision::Pose() : frontal_pose},
      {{"set", set}, {"session", to_attribute(session)}, {"shot", to_attribute(shot)}}};
}

std::optional<ListedImage> recognise_posed(const File& file, const NamePattern& pattern,
                                           const std::string& frontal) {
  const auto fields = pattern.match(file);
  if (!fields) return std::nullopt;
  const std::string& pose = fields->at("pose");
  const bool is_frontal = frontal.empty() ? lower_case(pose).starts_with('f') : pose == frontal;
  std::string subject = fields->at("subject");
  if (subject.size() < 3 && parse_number(subject)) subject.insert(0, 3 - subject.size(), '0');

  return ListedImage{
      {.name = fmt::format("xm2vts/poses/{}_{}_{}", subject, fields->at("session"), pose),
       .subject = "xm2vts/" + subject,
       .pose = {pose, is_frontal ? frontal_pose.angles : std::nullopt}},
      {{"set", "poses"}, {"session", to_attribute(fields->at("session"))}}};
}

bool in_set(const ListedImage& image, const std::string& set) {
  return image.attributes.at("set") == Attribute(set);
}

// Section 3.2 of the paper: the first session's frontal image against the other nine.
void add_kim_kittler(Dataset& dataset, uint64_t seed) {
  std::set<Attribute> sessions;
  for (const ListedImage& image : dataset.images) {
    if (in_set(image, "poses")) sessions.insert(image.attributes.at("session"));
  }
  evaluation::People people;
  for (const ListedImage& image : dataset.images) {
    if (!in_set(image, "poses")) continue;
    const bool enrols = image.pose.angles && image.attributes.at("session") == *sessions.begin();
    (enrols ? people[image.subject].gallery : people[image.subject].probes).push_back(image.name);
  }

  std::vector<std::string> incomplete;
  for (const auto& [subject, images] : people) {
    if (images.gallery.size() != 1 || images.probes.size() != 9) incomplete.push_back(subject);
  }
  note(dataset.notes,
       "subjects of xm2vts/kim-kittler without one frontal image (see --frontal) and nine others",
       incomplete);
  if (people.size() != 295) {
    dataset.notes.push_back(
        fmt::format("xm2vts/kim-kittler has {} subjects; the paper has 295", people.size()));
  }

  const std::vector<evaluation::Share> groups = evaluation::deal(people, {125, 45, 125}, seed);
  Protocol protocol{.name = "xm2vts/kim-kittler", .may_lack_images = true};
  evaluation::add_world(protocol, only_fold, groups[0]);
  evaluation::add_tested(protocol, only_fold, "dev", groups[1]);
  evaluation::add_tested(protocol, only_fold, "eval", groups[2]);
  dataset.protocols.push_back(std::move(protocol));
}

}  // namespace

std::string xm2vts_name(std::string_view subject, std::string_view shot) {
  const bool darkened = shot.starts_with('l') || shot.starts_with('r');
  return fmt::format("xm2vts/{}{}_{}", darkened ? "darkened/" : "", subject, shot);
}

Dataset read_xm2vts(const std::filesystem::path& root, const Xm2vtsOptions& options) {
  std::optional<NamePattern> pattern;
  if (!options.pattern.empty())
    pattern = NamePattern(options.pattern, {"subject", "session", "pose"});
  const Tree tree = walk(root);
  Dataset dataset = collect_photos(
      tree,
      "named like XM2VTS's 042_3_2" +
          (pattern ? ", or " + pattern->description() : " (see --pattern)"),
      [&](const File& file) {
        // Where both fit, the pattern wins only if the user has also named its frontal pose.
        const auto posed =
            pattern ? recognise_posed(file, *pattern, options.frontal) : std::nullopt;
        const auto standard =
            posed && !options.frontal.empty() ? std::nullopt : recognise_standard(file, options);
        return standard ? standard : posed;
      });

  add_point_files(dataset, tree.files, options.landmarks, Usual68::xm2vts);
  require_landmarks_used(dataset, options.landmarks);

  const auto has = [&](const std::string& set) {
    return std::ranges::any_of(dataset.images,
                               [&](const ListedImage& image) { return in_set(image, set); });
  };
  for (const int configuration : {1, 2}) {
    if (has("frontal")) dataset.protocols.push_back(lausanne_protocol(configuration, false));
    if (has("darkened")) dataset.protocols.push_back(lausanne_protocol(configuration, true));
  }
  if (has("poses")) {
    add_kim_kittler(dataset, options.seed);
  } else {
    dataset.notes.emplace_back(
        "xm2vts/kim-kittler was not made: it needs the five-pose set, whose "
        "file names --pattern must describe");
  }
  note_other_files(dataset.notes, tree, dataset.files_read);
  return dataset;
}

}  // namespace face::loader
