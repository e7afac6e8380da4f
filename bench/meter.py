"""Runs a command, and prints its seconds, processor seconds and peak megabytes.

A child's peak memory starts from its parent's, so the parent is this small process.
"""

import resource
import subprocess
import sys
from time import perf_counter

if __name__ == "__main__":
    started = perf_counter()
    subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
    seconds, usage = perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(seconds, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6)
