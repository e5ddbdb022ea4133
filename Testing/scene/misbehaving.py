"""Calls for the worker. Each that fails first lets the path that it is given slip, as libraries do."""

import os
import sys
import warnings
from pathlib import Path


def whereabouts():
    return os.getpid(), Path.cwd()


def raises(path):
    warnings.warn(f"an odd value in {path}", stacklevel=1)
    raise KeyError(path)


def crashes(path):
    print(f"cannot read {path}\nLLVM ERROR: out of registers", file=sys.stderr, flush=True)
    os.abort()


def exits(path):
    print(path, file=sys.stderr)
    sys.exit(3)


def imports(path):
    __import__("absent")
