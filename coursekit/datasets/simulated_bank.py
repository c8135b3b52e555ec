"""A simulated bank. No client in it is real, and so we know what causes each default."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from coursekit.validation import count


@dataclass(frozen=True, eq=False)
class SimulatedBank:
    clients: pd.DataFrame  # what the bank records, and a model may see
    hidden: pd.DataFrame  # each client's solvency and luck, which nobody records

    def defaults(self, clients: pd.DataFrame) -> pd.Series:
        """Who defaults (1) with these records: the same people, with the same luck.

        Solvency and paying by direct debit decide it. No other column is even read.
        """
        hidden = self.hidden.loc[clients.index]
        risk = expit(-1.3 - 1.3 * hidden["solvency"] - 0.9 * clients["DIRECT_DEBIT"])
        return (hidden["luck"] < risk).astype(int).rename("default")

    def after_policy(self, factor: float, enrolled: float) -> pd.DataFrame:
        """The records with every limit times `factor`, and a fraction put on direct debit."""
        # The clients are in random order, so the first of them are a random sample.
        chosen = np.arange(len(self.clients)) < enrolled * len(self.clients)
        return self.clients.assign(
            LIMIT_BAL=factor * self.clients["LIMIT_BAL"],
            DIRECT_DEBIT=np.maximum(self.clients["DIRECT_DEBIT"], chosen),
        )


def simulated_bank(n: int = 8000, seed: int = 0) -> SimulatedBank:
    """Limits follow solvency closely and delays loosely; age and direct debit are drawn by lot."""
    n, rng = count(n, "n"), np.random.default_rng(seed)
    solvency = rng.normal(size=n)
    impression = solvency + rng.normal(scale=0.4, size=n)  # the adviser's, at the interview
    clients = pd.DataFrame(
        {
            "LIMIT_BAL": 10_000 * np.ceil(11 * np.exp(0.6 * impression)),
            "PAY_0": np.round(rng.normal(-0.6 * solvency)).clip(0, 4).astype(int),
            "DIRECT_DEBIT": (rng.random(n) < 0.4).astype(int),
            "AGE": rng.integers(21, 70, n),
        }
    )
    return SimulatedBank(clients, pd.DataFrame({"solvency": solvency, "luck": rng.random(n)}))
