"""The search's own process: it reads a job, and writes a better verdict each time it has one."""

import gc
import os
import pickle
import sys
import warnings

import msgspec
import numpy as np

from coursekit.checking.search.confinement import confine
from coursekit.checking.search.diagnosis import verdicts


def main() -> None:
    job, results = sys.stdin.buffer.read(), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # so that nothing printed gets among the results
    warnings.simplefilter("ignore")
    np.seterr(all="ignore")
    gc.set_threshold(50_000)  # the search keeps many small objects, which are no garbage
    refused = confine()
    for verdict in verdicts(refused, *pickle.loads(job)):
        results.write(msgspec.json.encode(verdict) + b"\n")
    os._exit(0)  # without waiting for a thread of the student's


if __name__ == "__main__":
    main()
