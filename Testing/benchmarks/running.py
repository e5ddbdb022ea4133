"""Times a command, and prints a table."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
OUT = ROOT / "out" / "benchmark"
# A child's peak memory starts from its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, sep="\\n")
"""


def timed(*command, **environment):
    """Seconds, peak megabytes and the output of a Python command line."""
    line = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, "-B", *map(str, command)]
    done = subprocess.run(line, stdout=subprocess.PIPE, text=True, env=os.environ | environment, check=True)
    *output, seconds, kilobytes = done.stdout.splitlines()
    return float(seconds), int(kilobytes) / 1024, "\n".join(output)


def ours(*arguments, **environment):
    return timed("-m", "cardiacmotion", *arguments, **environment)


def clocked(call):
    start = time.perf_counter()
    value = call()
    return time.perf_counter() - start, value


def table(title, head, rows):
    def text(cell):
        if cell != cell:
            return ""
        return (
            f"{cell:.{3 if abs(cell) < 1 else 2 if abs(cell) < 10 else 1}f}"
            if isinstance(cell, float | np.floating)
            else str(cell)
        )

    lines = [head, ["---"] * len(head), *rows]
    print(f"\n### {title}\n", *("| " + " | ".join(map(text, line)) + " |" for line in lines), sep="\n", flush=True)
