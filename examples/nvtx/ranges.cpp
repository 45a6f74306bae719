// An ordinary NVTX program, which knows nothing of profdb:
//
//   c++ -I$NVTX_INCLUDE ranges.cpp -o ranges -ldl
//   profdb record -- ./ranges
//   profdb query "SELECT name, count, median_ns FROM timing_statistics WHERE run = 'ranges'"

#include <nvtx3/nvtx3.hpp>

#include <chrono>
#include <thread>

int main() {
  using namespace std::chrono_literals;
  for (int step = 0; step < 5; ++step) {
    const nvtx3::scoped_range whole_step{"step", nvtx3::payload{step}};
    const nvtx3::scoped_range loading{"load"};
    std::this_thread::sleep_for(1ms);
  }
}
