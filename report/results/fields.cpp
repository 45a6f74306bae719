#include "report/results/fields.h"

#include <algorithm>

#include "base/text.h"
#include "report/table.h"

namespace profdb::report {

Json json_of_cell(const Cell& cell) {
  if (const auto* integer = std::get_if<std::int64_t>(&cell)) return *integer;
  if (const auto* real = std::get_if<double>(&cell)) return *real;
  if (const auto* blob = std::get_if<Bytes>(&cell)) return to_hex(blob->data);
  const auto* text = std::get_if<std::string>(&cell);
  return text != nullptr ? Json(*text) : Json();
}

Cell cell_of_json(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return std::int64_t{value.get<bool>()};
  if (value.is_number_float()) return value.get<double>();
  return value.is_number() ? Cell(value.get<std::int64_t>()) : Cell(json_text(value));
}

Json json_of_list(const JsonList& list) {
  Json array = Json::parse(list.text, nullptr, /*allow_exceptions=*/false);
  return array.is_array() ? array : Json();
}

Json json_of_words(const Words& words) { return unless_empty(join(words.words, " ")); }

void Fields::declare(RecordType::Field field) {
  if (std::ranges::count(type_.fields, field.name, &RecordType::Field::name) == 0)
    type_.fields.push_back(std::move(field));
}

Type Fields::finish_type() {
  if (std::ranges::count(*types_, type_.name, &RecordType::name) == 0) types_->push_back(type_);
  return {type_.name, type_.name};
}

void print_document(Output& out, const Json& document) { out.print(json_text(document, 2) + '\n'); }

void print_objects(Output& out, Format format, const Json& like, const Json& objects) {
  std::vector<std::string> columns;
  for (const auto& field : like.items()) columns.push_back(field.key());
  Table table(out, format, columns, Numbers::Exact);
  for (const Json& object : objects)
    table.add(
        each_of(columns, [&](const std::string& name) { return cell_of_json(object.value(name, Json())); }));
  table.finish();
}

}  // namespace profdb::report
