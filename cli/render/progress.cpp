#include "cli/render/progress.h"

#include <chrono>
#include <string>

#include <fmt/core.h>
#include <unistd.h>

namespace face::cli {
namespace {

bool on_terminal() {
  static const bool terminal = isatty(STDERR_FILENO) != 0;
  return terminal;
}

}  // namespace

void show_progress(std::string_view stage, size_t done, size_t total) {
  using Clock = std::chrono::steady_clock;
  constexpr size_t width = 30;
  static Clock::time_point next_draw;
  if (done >= total) return clear_progress();
  if (!on_terminal() || Clock::now() < next_draw) return;
  next_draw = Clock::now() + std::chrono::milliseconds(50);
  fmt::print(stderr, "\r\033[K[{:<{}}] {}/{} {:.32}", std::string(width * done / total, '#'), width,
             done, total, stage);
}

void clear_progress() {
  if (on_terminal()) fmt::print(stderr, "\r\033[K");
}

}  // namespace face::cli
