#include "db/store/writer/shared_rows.h"

#include <fmt/format.h>

#include <utility>

#include "db/store/writer/row_batch.h"
#include "gpu/kernel_name.h"

namespace profdb::db {
namespace {

using Id = SharedRows::Id;

constexpr std::size_t kMostRememberedPerTable = 1 << 16;

void add_ranges(RowBatch& rows, Id state, int domain, bool push_pop, std::span<const NvtxRange> ranges) {
  for (int depth = 0; const NvtxRange& range : ranges) {
    const auto attribute = [&](const Param& value) { return range.has_attributes ? value : Param(); };
    rows.add({state, domain, push_pop, depth++, range.name, range.has_attributes, attribute(range.category),
              attribute(range.color), attribute(range.message), range.payload_type, range.payload,
              range.other_thread});
  }
}

/// Nothing unless both are addresses or times that SQLite's signed integers hold.
std::optional<std::int64_t> step_between(const Value& from, const Value& to) {
  const auto* first = std::get_if<std::uint64_t>(&from);
  const auto* second = std::get_if<std::uint64_t>(&to);
  if (first == nullptr || second == nullptr || !std::in_range<std::int64_t>(*first | *second))
    return std::nullopt;
  return static_cast<std::int64_t>(*second - *first);
}

/// The length and the step of the arithmetic series that `ids` start with. The last ID is a series of its
/// own, so that the rows tell how long the list is.
std::pair<std::size_t, std::int64_t> series_at_start(std::span<const Value> ids) {
  const std::optional<std::int64_t> step = ids.size() > 2 ? step_between(ids[0], ids[1]) : std::nullopt;
  if (!step) return {1, 0};
  std::size_t length = 2;
  while (length + 1 < ids.size() && step_between(ids[length - 1], ids[length]) == step) ++length;
  return {length, *step};
}

}  // namespace

Id SharedRows::remembered(std::string_view table, const Digest& key,
                          const std::function<Id()>& find_or_insert) {
  auto& ids = known_[table];
  if (const auto found = ids.find(key); found != ids.end()) return found->second;
  if (ids.size() >= kMostRememberedPerTable) ids.clear();
  const Id id = find_or_insert();
  ids.emplace(key, id);
  return id;
}

Id SharedRows::by_digest(std::string_view table, const Digest& digest, const std::function<Id()>& insert) {
  return remembered(table, digest, [&] {
    const auto id = db_.find<Id>(fmt::format("SELECT rowid FROM {} WHERE digest = ?", table), digest);
    return id ? *id : insert();
  });
}

Id SharedRows::with_parts(std::string_view table, const Digest& digest,
                          const std::function<void(Id)>& insert_parts) {
  return by_digest(table, digest, [&] {
    const Id id = db_.insert(fmt::format("INSERT INTO {} (digest) VALUES (?)", table), digest);
    insert_parts(id);
    return id;
  });
}

Id SharedRows::blob(const Blob& blob) {
  return by_digest("_blobs", blob.digest, [&] {
    return insert_row(db_, "_blobs (digest, size, compressed)", blob.digest, blob.size,
                      BlobView{blob.compressed});
  });
}

std::optional<Id> SharedRows::blob(const std::optional<Blob>& maybe) {
  return maybe ? std::optional(blob(*maybe)) : std::nullopt;
}

Id SharedRows::path(std::string_view path) { return find_or_insert_row(db_, "_paths (path)", path); }

Id SharedRows::benchmark(const std::string& name, const gpu::Case& it) {
  key_.clear().field("benchmark").field(name).field(it.benchmark).field(it.unit).field(it.program);
  key_.field(it.better ? name_of(*it.better) : "");
  for (const Parameter& parameter : it.parameters) key_.field(parameter.name).field(parameter.value);
  const Digest digest = key_.digest();
  return by_digest("_kernels", digest, [&] {
    const Id id = insert_row(db_,
                             "_kernels (digest, name, demangled_name, mangled_name, stable_name, benchmark, "
                             "unit, better, program)",
                             digest, name, name, "", gpu::name_benchmark(name, it).stable_name, it.benchmark,
                             it.unit, it.better, it.program);
    for (int position = 0; const auto& [key, value] : it.parameters)
      insert_row(db_, "_kernel_parameters (kernel_id, position, name, value)", id, position++, key, value);
    return id;
  });
}

Id SharedRows::kernel(const Action& action) {
  if (action.benchmark) return benchmark(action.name, *action.benchmark);
  const std::string& demangled = action.demangled_name.empty() ? action.name : action.demangled_name;
  const Digest digest = digest_of_kernel(action.name, demangled, action.mangled_name, key_);
  return by_digest("_kernels", digest, [&] {
    return insert_row(db_, "_kernels (digest, name, demangled_name, mangled_name, stable_name)", digest,
                      action.name, demangled, action.mangled_name,
                      gpu::name_kernel(action.name, demangled, action.mangled_name).stable_name);
  });
}

Id SharedRows::id_list(const IdList& list) {
  return with_parts("_id_lists", list.digest, [&](Id id) {
    RowBatch rows(db_, "_correlation_ids (id_list_id, idx, kind, value, step)");
    for (std::size_t idx = 0; idx < list.ids.size();) {
      const auto [length, step] = series_at_start(std::span(list.ids).subspan(idx));
      rows.add({id, idx, kind_of(list.ids[idx]), list.ids[idx], step});
      idx += length;
    }
    rows.flush();
  });
}

Id SharedRows::nvtx_state(std::span<const NvtxDomain> domains) {
  return nvtx_state(digest_of_state(domains, key_), domains);
}

Id SharedRows::nvtx_state(const NvtxState& state) { return nvtx_state(state.digest, state.domains); }

Id SharedRows::nvtx_state(const Digest& digest, std::span<const NvtxDomain> domains) {
  return with_parts("_nvtx_states", digest, [&](Id id) {
    RowBatch ranges(db_, R"(
        _nvtx_ranges (nvtx_state_id, domain_idx, is_push_pop, depth, name, has_attributes, category, color,
          message, payload_type, payload, other_thread))");
    for (int idx = 0; const NvtxDomain& domain : domains) {
      insert_row(db_, "_nvtx_domains (nvtx_state_id, domain_idx, handle, name)", id, idx, domain.handle,
                 domain.name);
      add_ranges(ranges, id, idx, false, domain.start_end);
      add_ranges(ranges, id, idx, true, domain.push_pop);
      ++idx;
    }
    ranges.flush();
  });
}

Id SharedRows::section(const Section& section) {
  return by_digest("_sections", section.definition.digest, [&] {
    const Id id = insert_row(db_, "_sections (digest, identifier, title, description, sort_order, blob_id)",
                             section.definition.digest, section.identifier, section.title,
                             section.description, section.order, blob(section.definition));
    RowBatch rows(db_, "_section_metrics (section_id, position, part, heading, name, label, description)");
    for (int position = 0; const SectionMetric& metric : section.metrics) {
      rows.add({id, position++, metric.part, metric.heading, metric.name, metric.label, metric.description});
    }
    rows.flush();
    return id;
  });
}

Id SharedRows::section_set(std::span<const std::shared_ptr<const Section>> sections) {
  Hasher hasher;
  for (const auto& member : sections) hasher.append(member->definition.digest.view());
  return with_parts("_section_sets", hasher.digest(), [&](Id id) {
    for (int position = 0; const auto& member : sections) {
      insert_row(db_, "_section_set_members (section_set_id, position, section_id)", id, position++,
                 section(*member));
    }
  });
}

Id SharedRows::call_stack(std::span<const StackFrame> frames) {
  Hasher hasher;
  for (const StackFrame& frame : frames) {
    hasher.field(frame.language).field(frame.module).field(frame.pc);
    hasher.field(frame.function).field(frame.file).field(frame.line);
  }
  return with_parts("_call_stacks", hasher.digest(), [&](Id id) {
    RowBatch rows(db_, "_stack_frames (call_stack_id, language, depth, module, pc, function, file, line)");
    for (const StackFrame& frame : frames) {
      rows.add(
          {id, frame.language, frame.depth, frame.module, frame.pc, frame.function, frame.file, frame.line});
    }
    rows.flush();
  });
}

Id SharedRows::source_map(const SourceMap& map) {
  static_assert(std::has_unique_object_representations_v<SourceMap::Line>);
  Hasher hasher;
  hasher.field(map.files.size());
  for (const std::string& file : map.files) hasher.field(file);
  hasher.append(
      {reinterpret_cast<const char*>(map.lines.data()), map.lines.size() * sizeof(SourceMap::Line)});
  return with_parts("_source_maps", hasher.digest(), [&](Id id) {
    std::vector<Id> paths;
    for (const std::string& file : map.files) paths.push_back(path(file));
    RowBatch rows(db_, "_source_map_lines (source_map_id, pc, path_id, line)");
    for (const SourceMap::Line& line : map.lines) rows.add({id, line.pc, paths[line.file], line.line});
    rows.flush();
  });
}

Id SharedRows::traced_operator(const gpu::Operator& it) {
  key_.clear().field(it.name).field(it.shapes).field(it.types).field(it.is_unaligned);
  const Digest digest = key_.field(it.flops.value_or(-1)).field(it.bytes.value_or(-1)).digest();
  return by_digest("_operators", digest, [&] {
    return insert_row(db_,
                      "_operators (digest, name, shapes, types, kind, precision, flops, bytes, is_unaligned)",
                      digest, it.name, unless_empty(it.shapes), unless_empty(it.types), it.kind,
                      unless_empty(it.precision), it.flops, it.bytes, it.is_unaligned);
  });
}

Id SharedRows::call_site(const gpu::CallSite& site) {
  const Digest digest =
      key_.clear().field(site.module).field(site.file).field(site.line).field(site.function).digest();
  return by_digest("_call_sites", digest, [&] {
    return insert_row(db_, "_call_sites (digest, module, file, line, function)", digest,
                      unless_empty(site.module), unless_empty(site.file),
                      site.file.empty() ? Param() : site.line, unless_empty(site.function));
  });
}

Id SharedRows::event_name(std::string_view name_space, std::string_view name, std::string_view kind) {
  return remembered("_event_names", key_.clear().field(name_space).field(name).field(kind).digest(), [&] {
    return find_or_insert_row(db_, "_event_names (namespace, name, kind)", name_space, name, kind);
  });
}

}  // namespace profdb::db
