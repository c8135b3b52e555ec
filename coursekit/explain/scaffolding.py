"""The attack of Slack et al. (2020): a model that behaves well only while being explained."""

import numpy as np
import pandas as pd

from coursekit.explain.probes import Predict
from coursekit.validation import Floats


def hybrids(X: pd.DataFrame, seed: int = 0) -> pd.DataFrame:
    """Rows of the kind KernelSHAP asks about: part one client, and the rest another."""
    rng = np.random.default_rng(seed)
    strangers = X.iloc[rng.permutation(len(X))].set_axis(X.index)
    # Each row draws its own chance of keeping a value, so that all coalition sizes occur.
    known = rng.random(X.shape) < rng.random((len(X), 1))
    return X.where(known, strangers)


def two_faced(X: pd.DataFrame, biased: Predict, innocent: Predict, looks_real: Predict) -> Floats:
    """The biased output for the rows that look real, and the innocent one for the others."""
    return np.where(np.asarray(looks_real(X)), np.asarray(biased(X)), np.asarray(innocent(X)))
