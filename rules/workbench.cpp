#include "rules/workbench.h"

#include <fmt/format.h>

#include <type_traits>

#include "base/text.h"
#include "db/objects/action.h"
#include "profdb/error.h"
#include "rules/encoding.h"

namespace profdb::rules {
namespace {

std::vector<Value> instances_of(const IMetric& metric) {
  std::vector<Value> values;
  for (std::size_t i = 0; i < metric.num_instances(); ++i) values.push_back(metric.value(i));
  return values;
}

AddedMetric snapshot(const IMetric& metric) {
  const auto ids = metric.correlation_ids();
  return {metric.value(), instances_of(metric), ids ? instances_of(*ids) : std::vector<Value>()};
}

/// With an `instance`, sets that; without, the metric's value.
void assign(IMutableMetric& metric, const Value& value, auto... instance) {
  std::visit(
      [&]<class T>(const T& content) {
        if constexpr (std::is_same_v<T, std::string>) {
          metric.set_string(instance..., kind_of(value), content);
        } else if constexpr (std::is_floating_point_v<T>) {
          metric.set_double(instance..., kind_of(value), content);
        } else if constexpr (std::is_integral_v<T>) {
          metric.set_uint64(instance..., kind_of(value), content);
        }
      },
      value);
}

void assign_instances(IMutableMetric& metric, const std::vector<Value>& values) {
  for (std::size_t i = 0; i < values.size(); ++i) assign(metric, values[i], i);
}

void restore(IMutableMetric& metric, const AddedMetric& saved) {
  assign(metric, saved.value);
  assign_instances(metric, saved.instances);
  if (!saved.correlation_ids.empty())
    assign_instances(*metric.mutable_correlation_ids(), saved.correlation_ids);
}

}  // namespace

db::RuleResult outcome_of(Frontend& frontend, const std::function<Ending()>& body) {
  Ending ending;
  try {
    ending = body();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::Storage) throw;  // not the rule's fault, and the next would fare no better
    ending = {"failed", error.what()};
  } catch (const std::exception& error) {
    ending = {"failed", error.what()};
  } catch (...) {
    ending = {"failed", "it threw something that is not a std::exception"};
  }
  // All that a rule says before it gives up over a missing metric is that the metric is missing.
  db::RuleResult result = ending.status == "skipped" ? db::RuleResult() : frontend.take_result();
  result.status = std::move(ending.status);
  result.reason = std::move(ending.reason);
  return result;
}

void label(db::RuleResult& result, const LoadedRule& rule, const std::string& key) {
  result.identifier = rule.info.identifier;
  result.title = rule.info.title;
  result.section = rule.info.section;
  result.origin = "rerun";
  result.version = key;
  result.author = rule.author;
  result.cause = rule.info.same_cause_as;
  // A failure is a finding too, so that nobody takes a broken rule's silence for a pass.
  if (result.status == "failed") {
    result.findings.push_back(
        {"error", "Rule failed", fmt::format("The rule failed: {}", split(result.reason, '\n').front())});
  } else if (rule.reports_changes && !result.findings.empty()) {
    result.attachments.push_back({std::string(db::kChangeKind)});
  }
}

Workbench::Workbench(db::ObjectStore& store, ActionId action)
    : store_(&store), action_(store.action(action)) {}

void Workbench::adopt(std::string_view encoded_handover) {
  auto handover = decode<Handover>(encoded_handover);
  for (const auto& [rule, dict] : handover.dicts) vault_->put(rule, dict);
  vault_->take_news();
  for (auto& [name, metric] : handover.metrics) {
    restore(*action_->add_metric(name), decode<AddedMetric>(metric));
    handed_over_[name] = std::move(metric);
  }
}

Handover Workbench::take_handover() {
  Handover handover{.dicts = vault_->take_news()};
  for (const auto& metric : db::added_metrics(*action_)) {
    std::string now = encode(snapshot(*metric));
    std::string& before = handed_over_[metric->name()];
    if (now != before) handover.metrics[metric->name()] = before = std::move(now);
  }
  return handover;
}

db::RuleResult Workbench::apply(const RuleInfo& rule, const std::filesystem::path& folder, const Body& body) {
  const auto frontend = std::make_shared<Frontend>(rule, folder, vault_);
  db::RuleResult result =
      outcome_of(*frontend, [&] { return body(store_->rule_context(action_, frontend, frontend)); });
  if (const Handover handover = take_handover(); !handover.dicts.empty() || !handover.metrics.empty()) {
    result.attachments.push_back({std::string(kHandoverKind), encode(handover)});
  }
  return result;
}

}  // namespace profdb::rules
