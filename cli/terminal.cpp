#include "cli/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "base/text.h"
#include "cli/standard_streams.h"
#include "report/escape.h"

namespace profdb::cli {
namespace {

using namespace std::chrono_literals;

bool bar_is_showing = false;

bool is_terminal(int descriptor) {
  const char* name = std::getenv("TERM");
  return isatty(descriptor) != 0 && (name == nullptr || std::string_view(name) != "dumb");
}

void erase_bar() {
  if (std::exchange(bar_is_showing, false)) write_to(STDERR_FILENO, "\r\x1b[K");
}

class Terminal final : public report::Output {
 public:
  void print(std::string_view text) override { cli::print(text); }
  void notice(std::string_view message) override { cli::notice(message); }

 private:
  bool shows_colour() const override {
    static const bool in_colour = [] {
      const char* refused = std::getenv("NO_COLOR");
      return is_terminal(STDOUT_FILENO) && (refused == nullptr || *refused == '\0');
    }();
    return in_colour;
  }
};

}  // namespace

void print(std::string_view text) {
  erase_bar();
  write_to(STDOUT_FILENO, text);
}

void notice(std::string_view message) {
  erase_bar();
  for (const std::string_view line : split(message, '\n'))
    write_to(STDERR_FILENO, report::for_terminal(line) + '\n');
}

void print_error(std::string_view message) { notice(fmt::format("error: {}", message)); }

report::Output& terminal() {
  static Terminal instance;
  return instance;
}

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      next_draw_(is_terminal(STDERR_FILENO) ? std::chrono::steady_clock::now()
                                            : std::chrono::steady_clock::time_point::max()) {}

ProgressBar::~ProgressBar() { erase_bar(); }

void ProgressBar::update(double share_done) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + 100ms;

  constexpr int kWidth = 30;
  const int percent = static_cast<int>(100 * std::clamp(share_done, 0.0, 1.0));
  write_to(STDERR_FILENO, fmt::format("\r{} [{:<{}}] {:3}%", label_, std::string(percent * kWidth / 100, '#'),
                                      kWidth, percent));
  bar_is_showing = true;
}

}  // namespace profdb::cli
