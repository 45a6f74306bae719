"""Records three frames into profdb.sqlite, and prints each as it ends."""

import profdb

with profdb.EventTracing("profdb.sqlite", run="tracing-example") as tracing:
    tracing.add_collection_handler(lambda frame: print(f"frame {frame.id}: {len(frame)} events"))

    for size in (1000, 2000, 3000):
        with tracing.scope("renderer", 0, "fill"):
            pixels = list(range(size))
        tracing.record("renderer", 0, "pixels", len(pixels))
        tracing.end_frame()
