#include "db/objects/nvtx_state.h"

#include <algorithm>
#include <limits>

#include "base/ranges.h"
#include "gpu/conversions.h"

namespace profdb::db {
namespace {

class Range final : public INvtxRange {
 public:
  explicit Range(NvtxRange range) : range_(std::move(range)) {}

  std::string name() const override { return range_.name; }
  bool has_attributes() const override { return range_.has_attributes; }
  std::uint32_t category() const override { return range_.category; }
  std::uint32_t color() const override { return range_.color; }
  std::string message() const override { return range_.message; }
  PayloadType payload_type() const override { return static_cast<PayloadType>(range_.payload_type); }

  std::uint64_t payload_as_uint64() const override {
    const auto* integer = std::get_if<std::int64_t>(&range_.payload);
    return integer ? static_cast<std::uint64_t>(*integer) : gpu::to_uint64(payload_as_double());
  }

  double payload_as_double() const override {
    if (const auto* integer = std::get_if<std::int64_t>(&range_.payload)) {
      const bool is_unsigned = range_.payload_type == NvtxPayloadType::Uint64;
      return is_unsigned ? static_cast<double>(static_cast<std::uint64_t>(*integer))
                         : static_cast<double>(*integer);
    }
    const auto* real = std::get_if<double>(&range_.payload);
    return real ? *real : 0;
  }

  std::string payload_as_string() const override {
    const auto* text = std::get_if<std::string>(&range_.payload);
    return text ? *text : "";
  }

 private:
  NvtxRange range_;
};

class Domain final : public INvtxDomainInfo {
 public:
  /// As in ncu_report, a stack shows only the launching thread's ranges, even where filters see those of all.
  explicit Domain(NvtxDomain domain) : domain_(std::move(domain)) {
    std::erase_if(domain_.push_pop, [](const NvtxRange& range) { return range.other_thread; });
  }

  std::string name() const override { return domain_.name; }
  std::vector<std::string> push_pop_ranges() const override {
    return each_of(domain_.push_pop, &NvtxRange::name);
  }
  std::vector<std::string> start_end_ranges() const override {
    return each_of(domain_.start_end, &NvtxRange::name);
  }

  std::shared_ptr<INvtxRange> push_pop_range(std::size_t idx) const override {
    require_index(idx, domain_.push_pop.size(), "push/pop range");
    return std::make_shared<Range>(domain_.push_pop[idx]);
  }

  std::shared_ptr<INvtxRange> start_end_range(std::size_t idx) const override {
    require_index(idx, domain_.start_end.size(), "start/end range");
    return std::make_shared<Range>(domain_.start_end[idx]);
  }

 private:
  NvtxDomain domain_;
};

class State final : public INvtxState {
 public:
  explicit State(std::vector<NvtxDomain> domains) : domains_(std::move(domains)) {}

  std::vector<std::uint64_t> domains() const override { return each_of(domains_, &NvtxDomain::handle); }

  std::shared_ptr<INvtxDomainInfo> domain_by_id(std::uint64_t id) const override {
    const auto found = std::ranges::find(domains_, id, &NvtxDomain::handle);
    return found == domains_.end() ? nullptr : std::make_shared<Domain>(*found);
  }

 private:
  std::vector<NvtxDomain> domains_;
};

NvtxRange range_at(const Rows& row) {
  constexpr int kPayload = 6;
  auto range = row.as<NvtxRange, kPayload>();
  if (range.payload_type == NvtxPayloadType::Double || range.payload_type == NvtxPayloadType::Float) {
    range.payload = row.is_null(kPayload) ? std::numeric_limits<double>::quiet_NaN() : row.real(kPayload);
  } else if (!row.is_null(kPayload) && range.payload_type == NvtxPayloadType::Json) {
    range.payload = row.get<std::string>(kPayload);
  } else if (!row.is_null(kPayload)) {
    range.payload = row.integer(kPayload);
  }
  range.other_thread = row.get<bool>(kPayload + 1);
  return range;
}

}  // namespace

std::optional<std::vector<NvtxDomain>> read_nvtx_domains(Connection& db, std::string_view table,
                                                         std::int64_t id) {
  enum Column : std::uint8_t { kIsPushPop = 8, kDomainIdx, kHandle, kDomainName };
  const std::string sql = fmt::format(R"(
      SELECT r.name, r.has_attributes, r.category, r.color, r.message, r.payload_type, r.payload, r.other_thread,
             r.is_push_pop, d.domain_idx, d.handle, d.name
      FROM {} owner
      LEFT JOIN _nvtx_domains d USING (nvtx_state_id)
      LEFT JOIN _nvtx_ranges r ON r.nvtx_state_id = d.nvtx_state_id AND r.domain_idx = d.domain_idx
      WHERE owner.rowid = ? AND owner.nvtx_state_id IS NOT NULL
      ORDER BY d.domain_idx, r.is_push_pop, r.depth)",
                                      table);
  std::optional<std::vector<NvtxDomain>> domains;
  for (Rows row = db.query(sql, id); row.next();) {
    if (!domains) domains.emplace();
    if (row.is_null(kDomainIdx)) continue;
    if (row.get<std::size_t>(kDomainIdx) >= domains->size())
      domains->push_back({row.get<std::uint64_t>(kHandle), row.get<std::string>(kDomainName)});
    if (row.is_null(kIsPushPop)) continue;
    (row.get<bool>(kIsPushPop) ? domains->back().push_pop : domains->back().start_end)
        .push_back(range_at(row));
  }
  return domains;
}

std::shared_ptr<INvtxState> read_nvtx_state(const ActionRef& action) {
  auto domains = read_nvtx_domains(action.db(), "_actions", raw(action.id));
  if (!domains) action.require_present();
  return domains ? std::make_shared<State>(std::move(*domains)) : nullptr;
}

}  // namespace profdb::db
