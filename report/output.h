#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace profdb::report {

/// Each has its code in a terminal.
enum class Style { Bold = 1, Dim = 2, Red = 31, Green = 32, Yellow = 33 };

/// Where a result goes: the command line's streams, or a string for Python and C++.
class Output {
 public:
  virtual ~Output() = default;

  /// Adds to the result. The caller escapes any names in the text.
  virtual void print(std::string_view text) = 0;
  /// A remark about the result that is not part of it, such as why it is empty. It needs no escaping.
  virtual void notice(std::string_view message) = 0;

  /// Text for print(), in colour where that can be shown.
  std::string styled(std::string_view text, Style style) const {
    const std::string plain(text);
    return shows_colour() ? "\x1b[" + std::to_string(static_cast<int>(style)) + 'm' + plain + "\x1b[0m"
                          : plain;
  }

 private:
  virtual bool shows_colour() const { return false; }
};

/// Keeps what it is given.
struct TextOutput final : Output {
  void print(std::string_view more) override { text += more; }
  void notice(std::string_view message) override { notices.emplace_back(message); }

  std::string text;
  std::vector<std::string> notices;
};

}  // namespace profdb::report
