// Ranges and marks through NVTX's C and C++ interfaces, from two threads and a plug-in that has NVTX too.

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <nvtx3/nvtx3.hpp>

#include <thread>

namespace {

struct Solver {
  static constexpr const char* name = "solver";
};

void use_values() {
  nvtx3::mark("u64", nvtx3::payload{UINT64_MAX});
  nvtx3::mark("i32", nvtx3::payload{std::int32_t{-5}});
  nvtx3::mark("f32", nvtx3::payload{0.5F});
  nvtxMarkW(L"wide \u00e9");
}

}  // namespace

int main(int /*count*/, char** arguments) {
  nvtxNameOsThreadA(syscall(SYS_gettid), "main thread");
  const nvtx3::scoped_range whole{"whole"};
  use_values();

  const nvtx3::named_category_in<Solver> category{3, "linear"};
  const nvtx3::registered_string_in<Solver> name{"registered"};
  const nvtx3::scoped_range_in<Solver> solving{name, category};

  const nvtxRangeId_t handed_over = nvtxRangeStartA("handed over");
  std::thread([&] {
    const nvtx3::scoped_range working{"worker"};
    usleep(2000);
    nvtxRangeEnd(handed_over);
  }).join();

  void* plugin = dlopen(arguments[1], RTLD_NOW);
  return reinterpret_cast<int (*)()>(dlsym(plugin, "run_plugin"))();
}
