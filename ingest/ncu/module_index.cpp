#include "ingest/ncu/module_index.h"

#include <limits>

#include "ingest/ncu/message.h"

namespace profdb::ingest::ncu {
namespace {

using namespace source_field;

cubin::Placement decode_placement(std::string_view message) {
  cubin::Placement placement;
  for (Message field(message); field.next();) {
    if (field.number() == kName) placement.name = field.bytes();
    if (field.number() == kAddress) placement.address = field.uint64();
    if (field.number() == kSymbolIndex) placement.symbol_index = field.uint32();
  }
  return placement;
}

}  // namespace

void ModuleIndex::add(std::string_view source, std::uint64_t offset, std::int64_t pid) {
  const std::uint64_t reference = reference_of(source);
  std::optional<std::size_t> index = find(reference, pid);
  if (!index || (!by_reference_.contains({reference, pid}) && !cubin_of(source).empty())) {
    index = by_reference_[{reference, pid}] = modules_.size();
    modules_.push_back({.offset = offset, .size = source.size()});
    held_bytes_ += sizeof(Module);
  }
  Module& module = modules_[*index];
  for_each_field(bytes_field(source, kRelocations), kFunction, [&](std::string_view function) {
    cubin::Placement placement = decode_placement(function);
    if (!module.placed.emplace(placement.address, placement.name).second) return;
    held_bytes_ += 2 * (sizeof placement + placement.name.size());
    module.placements.push_back(std::move(placement));
  });
  for_each_field(bytes_field(source, kRelocations), kVariable, [&](std::string_view variable) {
    if (module.variables.emplace(variable).second) held_bytes_ += sizeof(std::string) + variable.size();
  });
}

std::optional<std::size_t> ModuleIndex::find(std::uint64_t reference, std::int64_t pid) const {
  auto found = by_reference_.find({reference, pid});
  if (found == by_reference_.end()) {
    found = by_reference_.lower_bound({reference, std::numeric_limits<std::int64_t>::min()});
  }
  if (found == by_reference_.end() || found->first.first != reference) return std::nullopt;
  return found->second;
}

std::uint64_t reference_of(std::string_view source) { return integer_field(source, kReference); }

std::string_view cubin_of(std::string_view source) { return bytes_field(source, kCubin); }

db::Module decode_module(std::string_view source, const ModuleIndex::Module& module) {
  db::Module record{.functions = module.placements};
  std::string kept;
  for (Message field(source); field.next();) {
    switch (field.number()) {
      case kCubin:
        if (const std::string_view image = field.bytes(); !image.empty()) record.cubin = make_blob(image);
        break;
      case kSmVersion:
        record.sm_version = field.uint32();
        break;
      case kFiles:
        for_each_field(field.bytes(), 1, [&](std::string_view file) {
          record.files[text_field(file, 1)] = make_blob(bytes_field(file, 2));
        });
        break;
      case kReference:
      case kRelocations:
        break;
      default:
        kept += field.encoded();
    }
  }
  Encoder variables;
  for (const std::string& variable : module.variables) variables.bytes(kVariable, variable);
  kept += Encoder().unless_empty(kRelocations, variables.take()).take();
  if (!kept.empty()) record.extra = make_blob(kept);
  return record;
}

}  // namespace profdb::ingest::ncu
