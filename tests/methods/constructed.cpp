#include "tests/methods/constructed.h"

#include <nlohmann/json.hpp>

#include "algebra/decompose.h"
#include "model/scorer.h"

namespace face::methods::constructed {

Matrix random_matrix(Random& random, Index rows, Index columns) {
  return Matrix::NullaryExpr(rows, columns, [&] { return random.normal(); });
}

World::World(double noise, int subjects) {
  constexpr int traits = 4;
  Random random(1);
  const Matrix known = random_matrix(random, traits, subjects);
  const Matrix unknown = random_matrix(random, traits, 8);
  int photo = 0;
  for (const double yaw : {0, 30, -60}) {
    const Matrix appearance = 0.05 * random_matrix(random, pixels, traits);
    const Vector mean = 0.5 + 0.1 * random_matrix(random, pixels, 1).array();
    const auto photograph = [&](const Matrix& identities) {
      return Eigen::MatrixXf(
          ((appearance * identities + noise * random_matrix(random, pixels, identities.cols()))
               .colwise() +
           mean)
              .cast<float>());
    };
    View view{.angles = {yaw, 0}, .frame = {width, height, {{3, 2}, {8, 2}, {5.5 + yaw / 25, 5}}}};
    std::vector<int> shown;
    for (int subject = 0; subject < subjects; ++subject) {
      const size_t turn = subject + views.size();
      for (size_t left = turn % 7 == 6 ? 0 : 1 + turn % 2; left > 0; --left) {
        view.columns.push_back(static_cast<int>(shown.size()));
        view.labels.push_back({subject, subject, photo++});
        shown.push_back(subject);
      }
    }
    view.store = std::make_shared<Eigen::MatrixXf>(photograph(known(Eigen::all, shown)));
    views.push_back(view);
    strangers_.emplace_back(photograph(unknown).cast<double>());
  }
}

PairModel World::fit(const Recipe& recipe, ViewPair pair, std::string_view options) const {
  Json values = {{"rank", 128}, {"seed", 0}};
  for (const Setting& setting : recipe.settings) {
    values[std::string(setting.name)] = Json::parse(setting.fixed);
  }
  values.update(Json::parse(options));
  const Settings settings{Options(values)};
  Job job;
  Memo memo;
  return recipe.fit({views, settings, job, memo}, pair);
}

World::Pairs World::genuine(ViewPair pair) const {
  const GenuinePairs pairs = genuine_pairs(views[pair.gallery], views[pair.probe]);
  return {views[pair.gallery].images()(Eigen::all, pairs.gallery),
          views[pair.probe].images()(Eigen::all, pairs.probe)};
}

Matrix World::scores(const PairModel& model, ViewPair pair) const {
  const Scorer scorer(model);
  const auto galleries = scorer.templates(strangers(pair.gallery).cast<float>(), Side::gallery);
  const auto probes = scorer.templates(strangers(pair.probe).cast<float>(), Side::probe);
  return Matrix::NullaryExpr(galleries.cols(), probes.cols(), [&](Index g, Index p) {
    return scorer.score(galleries.col(g).data(), probes.col(p).data());
  });
}

Matrix World::scores(const Score& score, ViewPair pair) const {
  const Matrix& galleries = strangers(pair.gallery);
  const Matrix& probes = strangers(pair.probe);
  return Matrix::NullaryExpr(galleries.cols(), probes.cols(), [&](Index g, Index p) {
    return score(galleries.col(g), probes.col(p));
  });
}

double World::disagreement(const Recipe& recipe, ViewPair pair, std::string_view options,
                           const Score& literal) const {
  const Matrix expected = scores(literal, pair);
  const double spread = std::sqrt((expected.array() - expected.mean()).square().mean());
  const Matrix errors = scores(fit(recipe, pair, options), pair) - expected;
  return errors.cwiseAbs().maxCoeff<Eigen::PropagateNaN>() / spread;
}

bool World::identifies_everyone(const Recipe& recipe, ViewPair pair,
                                std::string_view options) const {
  const Matrix all = scores(fit(recipe, pair, options), pair);
  for (Index probe = 0; probe < all.cols(); ++probe) {
    if ((all.col(probe).array() < all(probe, probe)).count() + 1 != all.rows()) return false;
  }
  return true;
}

Vector mean_of(const Matrix& samples) { return samples.rowwise().mean(); }

Matrix centred(const Matrix& samples) { return samples.colwise() - mean_of(samples); }

Matrix covariance(const Matrix& samples) { return scatter(centred(samples)) / samples.cols(); }

Matrix side_by_side(const Matrix& left, const Matrix& right) {
  Matrix both(right.rows(), left.cols() + right.cols());
  both.leftCols(left.cols()) = left;
  both.rightCols(right.cols()) = right;
  return both;
}

Matrix stacked(const Matrix& top, const Matrix& bottom) {
  return side_by_side(top.transpose(), bottom.transpose()).transpose();
}

Matrix noise(const Matrix& covariance, double percent) {
  return percent / 100 * covariance.trace() *
         Matrix::Identity(covariance.rows(), covariance.cols());
}

Matrix leading_eigenvectors(const Matrix& symmetric, Index count) {
  return eigensystem(symmetric).vectors.leftCols(count);
}

std::function<Vector(const Vector&)> regression(const Matrix& from, const Matrix& to,
                                                double alpha) {
  const Matrix moments = scatter(centred(from));
  const Matrix weights = product(outer_products(centred(to), centred(from)),
                                 Cholesky(moments + noise(moments, alpha)).inverse());
  return [=](const Vector& image) -> Vector {
    return weights * (image - mean_of(from)) + mean_of(to);
  };
}

}  // namespace face::methods::constructed
