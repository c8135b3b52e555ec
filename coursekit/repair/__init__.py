"""Finding a model's fault, proving that it is gone, and choosing among repaired models."""

from coursekit.repair.choice import cheapest, frontier
from coursekit.repair.curves import individual_curves
from coursekit.repair.monotone import monotone_proof
from coursekit.repair.weights import reweigh

__all__ = ["cheapest", "frontier", "individual_curves", "monotone_proof", "reweigh"]
