"""What is slow to make is made once for a run, whichever of its processes asks first."""

import hashlib
import os
import pickle
from functools import cache, wraps
from pathlib import Path

from cardiacmotion.io.folders import replacing_file

FOLDER = "CARDIACMOTION_TEST_FOLDER"
"""The variable that names the run's own temporary folder. Nothing in it outlives the run, so nothing is stale."""


def shared(make):
    """As `functools.cache`, for arguments that their `repr` tells apart. No process waits for another."""

    @cache
    @wraps(make)
    def made(*arguments, **options):
        if FOLDER not in os.environ:
            return make(*arguments, **options)
        call = repr((make.__module__, make.__qualname__, arguments, sorted(options.items())))
        path = Path(os.environ[FOLDER], hashlib.sha256(call.encode()).hexdigest())
        if path.exists():
            return pickle.loads(path.read_bytes())
        value = make(*arguments, **options)
        with replacing_file(path) as draft:
            draft.write_bytes(pickle.dumps(value))
        return value

    return made
