
#include <memory>
#include <unordered_map>

#include "db/nvtx/nvtx_matcher.h"
#include "sql/define.h"

namespace profdb::sql {
namespace {

/// Reads and tests each NVTX state once, however many actions share it.
class StateTest {
 public:
  explicit StateTest(const NvtxFilter& filter) : matcher_(filter) {}

  /// No state has the id 0, so that stands for an action without one.
  bool selects(db::Connection& db, std::int64_t state) {
    if (const auto known = answers_.find(state); known != answers_.end()) return known->second;
    db::Rows row = db.query(R"(
        SELECT d.domain_idx, d.name, r.is_push_pop, r.name
        FROM _nvtx_domains d CROSS JOIN _nvtx_ranges r USING (nvtx_state_id, domain_idx)
        WHERE d.nvtx_state_id = ? ORDER BY d.domain_idx, r.is_push_pop, r.depth)",
                            state);
    std::vector<OpenRanges> domains;
    for (std::int64_t domain = -1; row.next(); domain = row.integer(0)) {
      if (row.integer(0) != domain) domains.emplace_back().domain = row.text(1);
      (row.get<bool>(2) ? domains.back().push_pop : domains.back().start_end).emplace_back(row.text(3));
    }
    return answers_[state] = matcher_.selects(domains);
  }

 private:
  NvtxMatcher matcher_;
  std::unordered_map<std::int64_t, bool> answers_;
};

}  // namespace

void register_nvtx_functions(db::Connection& db) {
  define(db.handle(), "_nvtx_selects", 2, Uses::Tables, [&db](const Arguments& args) {
    const auto make = [&] { return std::make_shared<StateTest>(NvtxFilter::unpack(args.bytes(1))); };
    return args.kept(1, make)->selects(db, args.integer(0));
  });
  define(db.handle(), "nvtx_match", 2, Uses::Tables, [&db](const Arguments& args) -> Cell {
    if (args.is_null(0) || args.is_null(1)) return {};
    const auto make = [&] {
      return std::make_shared<StateTest>(NvtxFilter::parse({std::string(args.text(1))}, {}));
    };
    const auto state =
        db.find<std::int64_t>("SELECT nvtx_state_id FROM _actions WHERE action_id = ?", args.integer(0));
    return args.kept(1, make)->selects(db, state.value_or(0));
  });
}

}  // namespace profdb::sql
