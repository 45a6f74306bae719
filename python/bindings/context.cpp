#include "profdb/frontend.h"
#include "profdb/nvrules.h"
#include "python/bindings/bindings.h"

namespace profdb::python {
namespace {

using namespace py::literals;

/// Gives a class `count`, `at`, and with them len(), iteration, and subscripts as on a tuple.
template <class Class, class Item>
void def_sequence(py::class_<Class, std::shared_ptr<Class>>& type, const char* count_name,
                  std::size_t (Class::*count)() const, const char* at_name,
                  Item (Class::*at)(std::size_t) const) {
  type.def(count_name, count).def("__len__", count);
  type.def(at_name, [at](const Class& self, py::handle idx) { return (self.*at)(to_index(idx)); }, "idx"_a);

  // A Python range does the arithmetic of slices and negative indices, and raises what a tuple would.
  const auto indices = [count](const Class& self) {
    return py::module_::import("builtins").attr("range")((self.*count)());
  };
  type.def("__getitem__", [=](const Class& self, py::handle key) -> py::object {
    const py::object chosen = indices(self)[key];
    if (py::isinstance<py::int_>(chosen)) return py::cast((self.*at)(to_index(chosen)));
    py::list items;
    for (const py::handle idx : chosen) items.append((self.*at)(to_index(idx)));
    return py::tuple(items);
  });
  type.def("__iter__", [=](const py::object& self) {
    return py::module_::import("builtins")
        .attr("map")(self.attr(at_name), indices(self.cast<const Class&>()));
  });
}

py::tuple actions_by_nvtx(const IRange& range, py::handle includes, py::handle excludes) {
  const std::set<std::uint64_t> found = range.actions_by_nvtx(from_texts(includes), from_texts(excludes));
  py::tuple indices(found.size());
  for (std::size_t i = 0; const std::uint64_t idx : found) indices[i++] = idx;
  return indices;
}

}  // namespace

void bind_context(py::module_& module) {
  py::class_<IRange, std::shared_ptr<IRange>> range(module, "IRange");
  def_sequence(range, "num_actions", &IRange::num_actions, "action_by_idx", &IRange::action_by_idx);
  range.def("actions_by_nvtx", actions_by_nvtx, "includes"_a = py::tuple(), "excludes"_a = py::tuple());

  py::class_<IContext, std::shared_ptr<IContext>> context(module, "IContext");
  def_sequence(context, "num_ranges", &IContext::num_ranges, "range_by_idx", &IContext::range_by_idx);
  context.def("get_version", &IContext::get_version)
      .def(
          "handle_exception",
          [](const IContext& self, py::handle msg) { return self.handle_exception(from_text(msg)); }, "msg"_a)
      .def("frontend", &IContext::frontend)
      .def("controller", &IContext::controller);
}

}  // namespace profdb::python
