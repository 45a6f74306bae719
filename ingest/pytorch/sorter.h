#pragma once

#include <array>
#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace profdb::ingest::pytorch {

/// Sorts more records than fit in memory: sorted runs go to a temporary file, and are merged. SQLite
/// could do that too, but would then take a third of a trace's ingest.
class Sorter {
 public:
  using Key = std::array<std::int64_t, 3>;
  struct Record {
    Key key;
    std::string_view bytes;
  };

  /// No two keys may be equal.
  void add(const Key& key, std::string_view bytes);

  /// After the last add(). The bytes are valid until the next call.
  std::optional<Record> next();

 private:
  struct Head {
    Key key;
    std::uint32_t size = 0;
    std::uint32_t offset = 0;  ///< In `bytes_`.
  };
  /// Each of its records is a Head and the bytes.
  struct Run {
    std::streamoff offset = 0;  ///< Of what is still in the file.
    std::streamoff end = 0;
    std::string buffer;
    std::size_t used = 0;  ///< Of `buffer`.
    Head head;
  };

  void spill();
  /// Takes that many bytes off the run.
  std::string_view take(Run& run, std::size_t size);
  /// Reads the run's next head, if it has one, and enters it in the heap.
  void enter(Run& run);

  std::vector<Head> heads_;
  std::string bytes_;
  std::size_t given_ = 0;  ///< Of `heads_`, where nothing was spilled.
  bool is_sorted_ = false;

  std::unique_ptr<std::fstream> file_;
  std::vector<Run> runs_;
  std::vector<Run*> heap_;
  Run* current_ = nullptr;  ///< The last record came from it.
};

}  // namespace profdb::ingest::pytorch
