#include <cmath>

#include "algebra/decompose.h"
#include "algebra/lda.h"
#include "algebra/pca.h"
#include "tests/methods/constructed.h"
#include "tests/testing.h"

namespace face::methods {
namespace {

using constructed::random_matrix;
using testing::fails_with;

Matrix identity(Index size) { return Matrix::Identity(size, size); }

Matrix orthonormal(Random& random, Index rows, Index columns) {
  return thin_svd(random_matrix(random, rows, columns)).left;
}

TEST(Products, EqualThePlainOnesAcrossTileEdges) {
  Random random(1);
  for (const Index rows : {0, 1, 7, 289}) {
    for (const Index depth : {0, 1, 9}) {
      const Matrix a = random_matrix(random, rows, depth);
      const Matrix b = random_matrix(random, depth, 300);
      const Matrix plain = a.lazyProduct(b);
      EXPECT_TRUE(product(a, b).isApprox(plain));
      EXPECT_TRUE(inner_products(a.transpose(), b).isApprox(plain));
      EXPECT_TRUE(outer_products(a, b.transpose()).isApprox(plain));
      EXPECT_TRUE(scatter(a).isApprox(a.lazyProduct(a.transpose())));
      EXPECT_TRUE(gram(b).isApprox(b.transpose().lazyProduct(b)));
    }
  }
}

TEST(Products, DoNotDependOnThreads) {
  Random random(2);
  const Matrix a = random_matrix(random, 100, 700);
  Job job(3);
  EXPECT_TRUE(gram(a, &job) == gram(a));
}

TEST(Products, CanBeInterrupted) {
  Job job(1, [] { return true; });
  const Matrix a = Matrix::Ones(300, 300);
  const auto multiply_for_seconds = [&] {
    for (int repeat = 0; repeat < 5000; ++repeat) gram(a, &job);
  };
  EXPECT_THROW(multiply_for_seconds(), Interrupted);
}

TEST(Decompositions, RecoverConstructedFactors) {
  Random random(3);
  const Vector values = Vector::LinSpaced(5, 9, 1);
  const Matrix left = orthonormal(random, 20, 5);
  const Matrix tall = outer_products(left * values.asDiagonal(), orthonormal(random, 8, 5));
  for (const Matrix& a : {tall, Matrix(tall.transpose())}) {
    const Svd svd = thin_svd(a);
    ASSERT_EQ(svd.values.size(), 5);
    EXPECT_TRUE(svd.values.isApprox(values));
    EXPECT_TRUE(outer_products(svd.left * values.asDiagonal(), svd.right).isApprox(a));
  }
  const Eigensystem system = eigensystem(scatter(tall));
  EXPECT_EQ(system.rank(), 5);
  EXPECT_TRUE(inner_products(system.vectors.leftCols(5), left).cwiseAbs().isApprox(identity(5)));
}

TEST(Decompositions, EigenvectorsStayOrthonormalOnHardSpectra) {
  Random random(7);
  for (const Index size : {1, 2, 3, 33, 130}) {
    const Eigen::ArrayXd steps = Eigen::ArrayXd::LinSpaced(size, 0, 1);
    const Matrix rotation = orthonormal(random, size, size);
    for (const Vector& values :
         std::vector<Vector>{0 * steps, 0 * steps + 1, 1 - 2 * steps, (-600 * steps).exp(),
                             (3 - 3 * steps).round(), 1e200 * (1 - 1e-13 * steps)}) {
      const double scale = std::max(values.cwiseAbs().maxCoeff(), 1.0);
      for (const Matrix& basis : {rotation, identity(size)}) {
        const Matrix a = outer_products(basis * values.asDiagonal(), basis);
        const auto [found, vectors] = eigensystem(a);
        EXPECT_TRUE(((found - values) / scale).isZero(1e-9));
        EXPECT_TRUE(gram(vectors).isIdentity(1e-12));
        EXPECT_TRUE(((product(a, vectors) - vectors * found.asDiagonal()) / scale).isZero(1e-12));
      }
    }
  }
}

TEST(Decompositions, CholeskyInvertsAndGivesTheDeterminant) {
  Random random(4);
  const Vector values = Vector::LinSpaced(6, 1, 6);
  const Matrix a = scatter(orthonormal(random, 6, 6) * values.cwiseSqrt().asDiagonal());
  const Cholesky cholesky(a);
  EXPECT_TRUE(cholesky.solve(a).isApprox(identity(6)));
  EXPECT_TRUE(product(cholesky.inverse(), a).isApprox(identity(6)));
  EXPECT_NEAR(cholesky.log_determinant(), std::log(720), 1e-10);
}

TEST(Decompositions, RefuseWhatTheyCannotDecompose) {
  EXPECT_THAT([] { return Cholesky(Matrix::Ones(3, 3)); }, fails_with("singular"));
  EXPECT_THAT([] { return Cholesky(Matrix::Constant(3, 3, NAN)); }, fails_with("singular"));
  EXPECT_THAT([] { eigensystem(Matrix::Constant(3, 3, NAN)); }, fails_with("not finite"));
}

TEST(Pca, SubspaceIterationFindsTheExactComponents) {
  Random random(5);
  const Vector deviations = Vector::LinSpaced(450, 1, 450).cwiseInverse();
  const Matrix samples = (deviations.asDiagonal() * random_matrix(random, 450, 500)).array() + 3;
  const Eigensystem exact = eigensystem(constructed::covariance(samples));

  const Pca pca = fit_pca(samples, 10);
  EXPECT_TRUE(pca.variances.isApprox(exact.values.head(10), 1e-6));
  EXPECT_NEAR(pca.total_variance, exact.values.sum(), 1e-9);
  EXPECT_TRUE(inner_products(pca.basis, exact.vectors.leftCols(10))
                  .cwiseAbs()
                  .isApprox(identity(10), 1e-3));
  EXPECT_TRUE(inner_products(pca.basis, samples.colwise() - pca.mean).isApprox(pca.coordinates));
  EXPECT_TRUE(fit_pca(samples, 10).basis == pca.basis);
}

TEST(Pca, HasNoMoreComponentsThanTheSamplesSpan) {
  Random random(6);
  for (const Index count : {7, 450}) {
    EXPECT_EQ(fit_pca(Matrix::Constant(420, count, 0.1), 10).rank(), 0);
    const Matrix flat = product(random_matrix(random, 420, 3), random_matrix(random, 3, count));
    EXPECT_EQ(fit_pca(flat, 10).rank(), 3);
  }
}

TEST(Lda, IgnoresTheDirectionInWhichClassesVary) {
  const Matrix samples{{-9, 9, -9, 9, -9, 9, -9, 9}, {0, 0, 1, 1, 4, 4, 5, 5}};
  const std::vector classes{0, 0, 0, 0, 2, 2, 2, 2};
  const ClassScatter scatter = class_scatter(samples, classes);
  EXPECT_DOUBLE_EQ(scatter.total_variance(), 81 + 0.25 + 4);
  EXPECT_TRUE(fit_lda(scatter, 0.75, 5).cwiseAbs().isApprox(Matrix{{0}, {1}}));
}

}  // namespace
}  // namespace face::methods
