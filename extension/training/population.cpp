#include "training/population.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "support/error.h"
#include "support/evenly_spaced.h"

namespace face::methods {
namespace {

using TrainingImages = std::vector<TrainingImage>;

// Images without a well-filled pose of their own are pooled in cells of this many degrees.
constexpr double cell_size = 30;

const vision::Pose& pose_of(const TrainingImage& entry) { return entry.image->pose; }

auto sort_key(const TrainingImage& entry) {
  const vision::Angles angles = pose_of(entry).angles.value_or(vision::Angles{});
  std::vector<double> numbers = {angles.yaw, angles.pitch};
  for (const auto point : entry.shape) numbers.insert(numbers.end(), {point.real(), point.imag()});
  return std::tuple<const std::string&, const std::string&, const std::string&,
                    std::vector<double>>(entry.image->subject, entry.image->fingerprint,
                                         pose_of(entry).name, std::move(numbers));
}

void put_in_order(TrainingImages& group) {
  std::ranges::sort(group, [](const TrainingImage& a, const TrainingImage& b) {
    return sort_key(a) < sort_key(b);
  });
}

void label(TrainingImages& entries, Population& population) {
  std::map<std::string_view, int> photos;
  for (TrainingImage& entry : entries) {
    const Image& image = *entry.image;
    if (population.subjects.empty() || population.subjects.back() != image.subject) {
      population.subjects.push_back(image.subject);
    }
    const int subject = static_cast<int>(population.subjects.size()) - 1;
    entry.label = {subject, subject,
                   photos.emplace(image.fingerprint, photos.size()).first->second};
  }
  population.photos = static_cast<int>(photos.size());
}

bool has_enough_subjects(const TrainingImages& group) {
  std::set<int> subjects;
  for (const TrainingImage& entry : group) subjects.insert(entry.label.subject);
  return subjects.size() >= min_subjects;
}

std::optional<vision::Angles> mean_angles(const TrainingImages& group) {
  vision::Angles sum;
  double count = 0;
  for (const TrainingImage& entry : group) {
    if (const auto& angles = pose_of(entry).angles) {
      sum = {sum.yaw + angles->yaw, sum.pitch + angles->pitch};
      ++count;
    }
  }
  if (count == 0) return std::nullopt;
  return vision::Angles{sum.yaw / count, sum.pitch / count};
}

void add_view(Population& population, const std::string& name, TrainingImages group) {
  std::vector<vision::Shape> shapes;
  for (const TrainingImage& entry : group) {
    if (!entry.shape.empty()) shapes.push_back(entry.shape);
  }
  const vision::Shape mean = shapes.empty() ? vision::Shape() : vision::mean_shape(shapes);
  std::optional<vision::Angles> angles = mean_angles(group);
  const bool estimated = !angles;
  if (estimated && !mean.empty()) angles = vision::angles_of(mean);
  population.views.add({name, angles}, estimated);
  population.mean_shapes.push_back(mean);
  population.images.push_back(std::move(group));
}

// Each of `strays` has angles.
void place_strays(Population& population, const TrainingImages& strays) {
  std::map<std::pair<long, long>, TrainingImages> cells;
  for (const TrainingImage& entry : strays) {
    const vision::Angles& angles = *pose_of(entry).angles;
    if (const auto view = population.views.nearest(angles, cell_size / 2)) {
      population.images[*view].push_back(entry);
    } else {
      cells[{std::lround(angles.yaw / cell_size), std::lround(angles.pitch / cell_size)}].push_back(
          entry);
    }
  }
  for (auto& [cell, group] : cells) {
    if (has_enough_subjects(group)) add_view(population, "", std::move(group));
  }
  for (TrainingImages& group : population.images) put_in_order(group);
}

// Someone with far more photos than the others would be most of what is learnt, and of its cost.
// `group` is in order.
void thin_out(TrainingImages& group) {
  std::map<int, size_t> counts;
  for (const TrainingImage& entry : group) ++counts[entry.label.subject];
  std::vector<size_t> sizes;
  sizes.reserve(counts.size());
  for (const auto& [subject, count] : counts) sizes.push_back(count);
  std::ranges::sort(sizes);
  const size_t most = std::max<size_t>(32, 4 * sizes[sizes.size() / 2]);
  TrainingImages kept;
  for (size_t first = 0; const auto& [subject, count] : counts) {
    kept.append_range(evenly_spaced(std::span(group).subspan(first, count), most));
    first += count;
  }
  group = std::move(kept);
}

}  // namespace

std::vector<TrainedImage> Population::trained_images() const {
  std::set<std::pair<std::string, std::string>> distinct;
  for (const TrainingImages& group : images) {
    for (const TrainingImage& entry : group) {
      distinct.emplace(entry.image->subject, entry.image->fingerprint);
    }
  }
  std::vector<TrainedImage> trained;
  trained.reserve(distinct.size());
  for (const auto& [subject, fingerprint] : distinct) trained.push_back({subject, fingerprint});
  return trained;
}

Population gather_population(std::span<const Image> images) {
  Population population;
  TrainingImages entries;
  for (const Image& image : images) entries.push_back({&image, vision::shape_of(image.landmarks)});
  put_in_order(entries);
  label(entries, population);

  std::map<std::string, TrainingImages> poses;
  TrainingImages strays;
  for (const TrainingImage& entry : entries) {
    const vision::Pose& pose = pose_of(entry);
    (pose.name.empty() && pose.angles ? strays : poses[pose.name]).push_back(entry);
  }
  for (auto& [name, group] : poses) {
    if (has_enough_subjects(group)) {
      add_view(population, name, std::move(group));
    } else {
      std::ranges::copy_if(group, std::back_inserter(strays), [](const TrainingImage& entry) {
        return pose_of(entry).angles.has_value();
      });
    }
  }
  place_strays(population, strays);
  for (TrainingImages& group : population.images) thin_out(group);
  return population;
}

}  // namespace face::methods
