#include "methods/framework/population.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "methods/framework/recipe.h"
#include "support/error.h"

namespace face::methods {
namespace {

using Group = std::vector<Member>;

// Images without a well-filled pose of their own are pooled in cells of this many degrees.
constexpr double cell_size = 30;

const vision::Pose& pose_of(const Member& member) { return member.sample->face->pose; }

auto sort_key(const Member& member) {
  const vision::Angles angles = pose_of(member).angles.value_or(vision::Angles{});
  std::vector<double> numbers = {angles.yaw, angles.pitch};
  for (const auto point : member.shape) numbers.insert(numbers.end(), {point.real(), point.imag()});
  return std::tuple<const std::string&, const std::string&, const std::string&,
                    std::vector<double>>(member.sample->subject, member.sample->fingerprint,
                                         pose_of(member).name, std::move(numbers));
}

void sort_members(Group& group) {
  std::ranges::sort(group,
                    [](const Member& a, const Member& b) { return sort_key(a) < sort_key(b); });
}

Group usable_members(std::span<const Sample> samples, const Usable& usable) {
  Group members;
  for (const Sample& sample : samples) {
    if (!sample.face || !usable(*sample.face)) continue;
    members.push_back({&sample, vision::shape_of(sample.face->landmarks)});
  }
  sort_members(members);
  return members;
}

void label(Group& members, Population& population) {
  std::map<std::string_view, int> photos;
  for (Member& member : members) {
    const Sample& sample = *member.sample;
    if (population.subjects.empty() || population.subjects.back() != sample.subject) {
      population.subjects.push_back(sample.subject);
    }
    const int subject = static_cast<int>(population.subjects.size()) - 1;
    member.label = {subject, subject,
                    photos.emplace(sample.fingerprint, photos.size()).first->second};
  }
  population.photos = static_cast<int>(photos.size());
}

bool has_enough_subjects(const Group& group) {
  std::set<int> subjects;
  for (const Member& member : group) subjects.insert(member.label.subject);
  return subjects.size() >= min_subjects;
}

std::optional<vision::Angles> mean_angles(const Group& group) {
  vision::Angles sum;
  double count = 0;
  for (const Member& member : group) {
    if (const auto& angles = pose_of(member).angles) {
      sum = {sum.yaw + angles->yaw, sum.pitch + angles->pitch};
      ++count;
    }
  }
  if (count == 0) return std::nullopt;
  return vision::Angles{sum.yaw / count, sum.pitch / count};
}

void add_view(Population& population, const std::string& name, Group group) {
  std::vector<vision::Shape> shapes;
  for (const Member& member : group) {
    if (!member.shape.empty()) shapes.push_back(member.shape);
  }
  const vision::Shape mean = shapes.empty() ? vision::Shape() : vision::mean_shape(shapes);
  std::optional<vision::Angles> angles = mean_angles(group);
  const bool estimated = !angles;
  if (estimated && !mean.empty()) angles = vision::angles_of(mean);
  population.views.add({name, angles}, estimated);
  population.mean_shapes.push_back(mean);
  population.members.push_back(std::move(group));
}

// Each of `strays` has angles.
void place_strays(Population& population, const Group& strays) {
  std::map<std::pair<long, long>, Group> cells;
  for (const Member& member : strays) {
    const vision::Angles& angles = *pose_of(member).angles;
    if (const auto view = population.views.nearest(angles, cell_size / 2)) {
      population.members[*view].push_back(member);
    } else {
      cells[{std::lround(angles.yaw / cell_size), std::lround(angles.pitch / cell_size)}].push_back(
          member);
    }
  }
  for (auto& [cell, group] : cells) {
    if (has_enough_subjects(group)) add_view(population, "", std::move(group));
  }
  for (Group& group : population.members) sort_members(group);
}

}  // namespace

std::vector<TrainedImage> Population::trained_images() const {
  std::set<std::pair<std::string, std::string>> distinct;
  for (const Group& group : members) {
    for (const Member& member : group) {
      distinct.emplace(member.sample->subject, member.sample->fingerprint);
    }
  }
  std::vector<TrainedImage> images;
  images.reserve(distinct.size());
  for (const auto& [subject, fingerprint] : distinct) images.push_back({subject, fingerprint});
  return images;
}

bool is_registrable(const vision::Face& face) {
  return face.chip && !vision::shape_of(face.landmarks).empty();
}

Population gather_population(std::span<const Sample> samples, const Usable& usable) {
  Population population;
  Group members = usable_members(samples, usable);
  label(members, population);

  std::map<std::string, Group> poses;
  Group strays;
  for (const Member& member : members) {
    const vision::Pose& pose = pose_of(member);
    (pose.name.empty() && pose.angles ? strays : poses[pose.name]).push_back(member);
  }
  for (auto& [name, group] : poses) {
    if (has_enough_subjects(group)) {
      add_view(population, name, std::move(group));
    } else {
      std::ranges::copy_if(group, std::back_inserter(strays),
                           [](const Member& member) { return pose_of(member).angles.has_value(); });
    }
  }
  place_strays(population, strays);

  if (population.members.empty()) {
    throw Error(
        "too few subjects: training needs at least {} in one pose, and got {} in all, in {} "
        "images with a usable face out of {}",
        min_subjects, population.subjects.size(), members.size(), samples.size());
  }
  return population;
}

}  // namespace face::methods
