#include "ingest/pytorch/python_stacks.h"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace profdb::ingest::pytorch {
namespace {

constexpr std::size_t kMostFrames = 200'000;  // and as many modules
constexpr std::size_t kLongestFrame = 1024;
constexpr std::size_t kDeepestStack = 1024;

bool is_users_file(const std::string& path) {
  static const RE2 kNot(R"(^(<|(torch|triton)/|(contextlib|functools|typing|threading)\.py$))", RE2::Latin1);
  return !RE2::PartialMatch(path, kNot);
}

}  // namespace

std::string path_in_package(std::string_view path) {
  // On Windows, the "\t" of "models\train.py" has been read as a tab.
  std::string text = replace_all(path, "\\", "/");
  for (const auto& [control, letter] :
       {std::pair("\b", "/b"), {"\f", "/f"}, {"\n", "/n"}, {"\r", "/r"}, {"\t", "/t"}})
    text = replace_all(text, control, letter);

  static const RE2 kInstalled(R"((?i)(?:.*/)?(?:(?:site|dist)-packages|lib/python[\d.]*)/(.*))", RE2::Latin1);
  static const RE2 kOfPyTorch(
      R"(.*/(torch/(?:_.*|(?:nn|autograd|optim|distributed|utils|amp|cuda|profiler|fx)/.*|functional\.py)))",
      RE2::Latin1);
  static const RE2 kIsRooted(R"((?i)^(/|~|\.\./|\w:|(home|users)/))", RE2::Latin1);
  static const RE2 kInSources(R"(.*/(?:src|python)/(.*))", RE2::Latin1);
  // Clusters sort their homes by first letter: /home/lab/a/alice
  static const RE2 kInCheckout(
      R"((?i)(?:(?:.*/)?(?:home|users)/(?:(?:[^/]+/)?\w/)?[^/]+|/root|/workspace|/opt|~)/[^/]+/(.*))",
      RE2::Latin1);
  std::string rest;
  if (RE2::FullMatch(text, kInstalled, &rest) || RE2::FullMatch(text, kOfPyTorch, &rest)) return rest;
  if (!RE2::PartialMatch(text, kIsRooted)) return text;
  const bool is_in_checkout = RE2::FullMatch(text, kInCheckout, &rest);
  if (is_in_checkout) text = '/' + rest;
  if (RE2::FullMatch(text, kInSources, &rest)) return rest;
  return text.substr(is_in_checkout ? 1 : text.rfind('/') + 1);
}

std::optional<std::int64_t> PythonStacks::frame_of(std::string_view event_name) {
  if (event_name.starts_with('<') || event_name.size() > kLongestFrame) return std::nullopt;
  if (const auto known = frame_numbers_.find(event_name); known != frame_numbers_.end()) return known->second;
  if (frame_numbers_.size() >= kMostFrames) return std::nullopt;

  static const RE2 kModule(R"(nn\.Module: (.+))", RE2::Latin1);
  static const RE2 kFunction(R"((?s)(.+)\((\d{1,9})\): (.*))", RE2::Latin1);
  const std::string name(event_name);
  std::optional<std::int64_t>& number = frame_numbers_[name];
  gpu::CallSite frame;
  if (!RE2::FullMatch(name, kModule, &frame.module)) {
    // Inductor's cache holds the code that it has generated.
    if (!RE2::FullMatch(name, kFunction, &frame.file, &frame.line, &frame.function) ||
        contains(name, "torchinductor_"))
      return std::nullopt;
    frame.file = path_in_package(frame.file);
    if (!is_users_file(frame.file)) return std::nullopt;
  }
  number = std::ssize(frames_);
  frames_.push_back(std::move(frame));
  return number;
}

std::vector<PythonStacks::Entry>& PythonStacks::stack_of(const TraceEvent& event) {
  std::vector<Entry>& stack = stacks_[thread_of(event)];
  while (!stack.empty() && stack.back().end <= event.start_ns) stack.pop_back();
  return stack;
}

void PythonStacks::enter(const TraceEvent& event, std::int64_t frame) {
  std::vector<Entry>& stack = stack_of(event);
  if (stack.size() >= kDeepestStack) return;
  Entry entry = stack.empty() ? Entry() : stack.back();
  entry.end = *event.start_ns + event.duration_ns.value_or(0);
  const std::string& name = frames_[frame].module;
  if (name.empty()) {
    entry.place.frame = frame;
  } else {
    // A module that runs again during the backward pass is not inside the one whose gradient needs it.
    const Place inner{std::exchange(entry.is_borrowed, false) ? kNoFrame : entry.place.module, frame};
    if (!inner_modules_.contains(inner)) {
      const std::string outer = inner.module == kNoFrame ? "" : modules_[inner.module] + '/';
      if (modules_.size() >= kMostFrames || outer.size() > kLongestFrame) return;
      inner_modules_[inner] = std::ssize(modules_);
      modules_.push_back(outer + name);
    }
    entry.place.module = inner_modules_[inner];
  }
  stack.push_back(entry);
}

std::shared_ptr<const gpu::CallSite> PythonStacks::enter_operator(const TraceEvent& event) {
  if (frames_.empty()) return nullptr;
  std::int64_t& end = operator_ends_[thread_of(event)];
  end = std::max(end, *event.start_ns + event.duration_ns.value_or(0));
  std::vector<Entry>& stack = stack_of(event);
  if (event.sequence && event.forward_thread > 0) {
    if (const auto forward = forward_.extract(*event.sequence); forward && stack.size() < kDeepestStack)
      stack.push_back({*event.start_ns + event.duration_ns.value_or(0), forward.mapped(), true});
  }
  if (stack.empty()) return nullptr;
  const Place place = stack.back().place;
  if (event.sequence && event.forward_thread <= 0) {
    if (forward_.size() >= kMostFrames) forward_.clear();
    forward_[*event.sequence] = place;
  }
  return site_at(place);
}

std::shared_ptr<const gpu::CallSite> PythonStacks::site_of_call(const TraceEvent& event) {
  if (frames_.empty() || operator_ends_[thread_of(event)] > event.start_ns) return nullptr;
  const std::vector<Entry>& stack = stack_of(event);
  return stack.empty() ? nullptr : site_at(stack.back().place);
}

std::shared_ptr<const gpu::CallSite> PythonStacks::site_at(Place place) {
  std::shared_ptr<const gpu::CallSite>& known = sites_[place];
  if (!known) {
    gpu::CallSite site = place.frame == kNoFrame ? gpu::CallSite() : frames_[place.frame];
    if (place.module != kNoFrame) site.module = modules_[place.module];
    known = std::make_shared<const gpu::CallSite>(std::move(site));
  }
  return known;
}

}  // namespace profdb::ingest::pytorch
