#include "ingest/printed/launch.h"

#include <utility>

#include "base/fail.h"

namespace profdb::ingest {
namespace {

void hold(PrintedLaunch& launch, std::size_t bytes) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  launch.held_bytes += bytes;
  if (launch.held_bytes > kMostBytes)
    fail(ErrorKind::BadInput, "the values and findings of one launch pass the limit of {} MiB",
         kMostBytes >> 20);
}

}  // namespace

void PrintedLaunch::add(PrintedValue value) {
  const auto& [section, body_item, label, unit] = value.heading;
  hold(*this,
       sizeof value + section.size() + body_item.size() + label.size() + unit.size() + value.text.size());
  values.push_back(std::move(value));
}

void PrintedLaunch::add(PrintedFinding finding) {
  hold(*this, sizeof finding + finding.rule.size() + finding.section.size() + finding.message.size());
  findings.push_back(std::move(finding));
}

}  // namespace profdb::ingest
