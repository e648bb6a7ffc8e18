"""Reports spans to truthgate, with the bytes that each allocates. Unlike resident memory, those repeat exactly.

Usage: spans.py MIB [--allocations]. Tracing can slow Python tenfold, so leave it off where time is judged.
"""

import contextlib
import json
import os
import resource
import sys
import time
import tracemalloc


def report(**span):
    if path := os.environ.get("TRUTHGATE_SPANS"):
        with open(path, "a") as file:
            print(json.dumps(span), file=file)


@contextlib.contextmanager
def span(name):
    """Not for nesting, since each resets the one peak that tracemalloc keeps."""
    tracemalloc.reset_peak()
    held = tracemalloc.get_traced_memory()[0]
    start, wall, cpu = time.time(), time.perf_counter(), time.process_time()
    yield
    allocated = tracemalloc.get_traced_memory()[1] - held if tracemalloc.is_tracing() else None
    wall_s, cpu_s = time.perf_counter() - wall, time.process_time() - cpu
    report(name=name, start_s=start, wall_s=wall_s, cpu_s=cpu_s, allocated_bytes=allocated)


maxrss_per_mib = 2**20 if sys.platform == "darwin" else 2**10
peak_mib = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / maxrss_per_mib
report(name="start-up", wall_s=time.process_time(), peak_mib=peak_mib)
if "--allocations" in sys.argv:
    tracemalloc.start()

with span("load"):
    samples = bytearray(int(sys.argv[1]) * 2**20)
with span("reduce"):
    zeros = samples.count(0)
