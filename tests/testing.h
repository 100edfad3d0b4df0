// What every GoogleTest program shares.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/error.h"

namespace face::testing {

// Real photographs and score files, which are not part of this repository (docs/development.md).
inline std::filesystem::path data_folder() {
  const char* folder = std::getenv("FACE_TEST_DATA");
  return folder != nullptr ? folder : "../shared/data";
}

// A fixture for tests that read data_folder(): skipped where it is absent, except in CI.
class WithData : public ::testing::Test {
 protected:
  void SetUp() override {
    if (std::filesystem::exists(data_folder())) return;
    ASSERT_EQ(std::getenv("CI"), nullptr) << "no test data in " << data_folder();
    GTEST_SKIP() << "no test data in " << data_folder();
  }
};

// EXPECT_THAT([&] { ... }, fails_with("part of the message"));
inline auto fails_with(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

}  // namespace face::testing
