// Records three frames into profdb.sqlite, and prints each as it ends.

#include "profdb/event_tracing.h"

#include <iostream>
#include <numeric>
#include <vector>

int main() {
  profdb::EventTracing tracing("profdb.sqlite", {.run = {.name = "tracing-example"}});
  tracing.add_collection_handler([](const profdb::TraceCollection& frame) {
    std::cout << "frame " << frame.id << ": " << frame.size() << " events\n";
  });

  for (std::size_t size = 1000; size <= 3000; size += 1000) {
    std::vector<int> pixels(size);
    {
      const profdb::TraceScope scope(tracing, "renderer", 0, "fill");
      std::iota(pixels.begin(), pixels.end(), 0);
    }
    tracing.record("renderer", 0, "pixels", pixels.size());
    tracing.end_frame();
  }
  tracing.close();
}
