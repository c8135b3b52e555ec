"""Explains any fitted model over the table's own columns, by the best method that it allows."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from coursekit.explain import schedule
from coursekit.explain.deployed import deployed_output
from coursekit.explain.ensemble import Ensemble
from coursekit.explain.exact import Linear, read_pipeline
from coursekit.explain.explanation import Explanation
from coursekit.explain.kernel_shap import kernel_shap
from coursekit.explain.readers.refusals import NotExact
from coursekit.explain.tree_explainer import TreeExplainer
from coursekit.messages import Message, _, message
from coursekit.models.columns import Rows, align, column_names
from coursekit.models.inputs import check_categories, columns_for, columns_read, fitted
from coursekit.validation import Floats

CHECKED_ROWS = 20  # of each call, against the model's own score
MANY_PREDICTIONS = 1e8  # minutes of work, even for a quick model


class Explainer:
    """`Explainer(model, background)(X)`, for a classifier, a regressor, a pipeline or a search.

    `positive` is the label that means default, needed unless the labels are 0 and 1. `method`
    says what is used: "TreeSHAP" or "LinearSHAP", which are exact, or else "KernelSHAP", to which
    `seed` and `n_coalitions` go. Only trees can do without a background.
    """

    def __init__(
        self,
        model: Any,
        background: Any = None,
        positive: Hashable | None = None,
        *,
        seed: int = 0,
        n_coalitions: int = 2048,
    ) -> None:
        self._model, self._seed, self._n_coalitions = fitted(model), seed, n_coalitions
        self._output = deployed_output(model, positive)
        self._players = columns_read(model)
        self._names: list[str] | None = None  # the background's, for a model that has kept none
        self._background = None if background is None else self._read_background(background)
        self.method, self.note = "KernelSHAP", None
        self._exact: TreeExplainer | Linear | None = None
        try:
            exact = read_pipeline(model, self._players, self._output.column)
        except NotExact as refusal:
            self.note = message(
                "{reason} KernelSHAP explains what the whole model gives instead.",
                reason=refusal.reason,
            )
            self._base = self._output.of(self._needed_background(self.note)).mean(axis=0)
            return
        if isinstance(exact, Ensemble):
            self.method, self._exact = "TreeSHAP", TreeExplainer(exact, self._background)
            self._base = self._exact.base_value
        else:
            why = message("A linear model has no cover, as trees do, to stand for other clients.")
            self.method, self._exact = "LinearSHAP", exact
            self._mean_terms = exact.terms(self._needed_background(why)).mean(axis=0)
            self._base = exact.intercept + self._mean_terms.sum()

    def __repr__(self) -> str:
        return f"Explainer({self.method})" + (f"\n{self.note}" if self.note else "")

    @property
    def base_value(self) -> Any:
        """The output to expect when no column is known: a float, or one per output."""
        return np.copy(self._base) if np.size(self._base) > 1 else np.asarray(self._base).item()

    def __call__(self, X: Any) -> Explanation:
        rows = self._read(X)
        played = self._played(rows)
        if isinstance(self._exact, TreeExplainer):
            shares = self._exact(played)
        elif isinstance(self._exact, Linear):
            shares = self._linear_shares(self._exact, played)
        else:
            shares = self._kernel_shares(played)
        names = column_names(rows) or list(shares.feature_names)
        explanation = replace(
            shares,
            values=_with_zeros(shares.values, list(shares.feature_names), names, axes=1),
            feature_names=names,
            data=pd.DataFrame(rows).set_axis(names, axis=1).copy(),
            positive=self._output.label,
            note=self.note,
        )
        if self._exact is not None and len(rows):
            some = slice(None, None, 1 + len(rows) // CHECKED_ROWS)
            self._output.confirm(explanation[some], played[some])
        return explanation

    def interactions(self, X: Any) -> Floats:
        """As `TreeExplainer.interactions`, between the table's own columns."""
        if self._exact is None:
            raise TypeError(_("KernelSHAP gives no interactions. {note}", note=self.note))
        if isinstance(self._exact, Linear):  # a sum of one term per column has none
            values = self(X).values
            return values[:, :, None] * np.eye(values.shape[1])
        rows = self._read(X)
        pairs = self._exact.interactions(played := self._played(rows))
        return _with_zeros(pairs, column_names(played) or [], column_names(rows) or [], axes=2)

    def _read(self, X: Any) -> Rows:
        rows = columns_for(self._model, X)
        if self._names is not None and column_names(rows) is not None:
            rows = align(rows, self._names, None)[0]
        check_categories(self._model, rows)
        return rows

    def _read_background(self, background: Any) -> Rows:
        rows = self._played(self._read(background))
        if len(rows) == 0:
            raise ValueError(_("The background has no rows. Give at least one."))
        self._names = None if self._players else column_names(rows)
        return rows.copy()

    def _played(self, rows: Rows) -> Rows:
        """Without the columns that the model drops unread. Their shares are 0."""
        return rows if self._players is None else pd.DataFrame(rows)[self._players]

    def _needed_background(self, why: Message) -> Rows:
        if self._background is None:
            raise ValueError(
                _(
                    "This model needs a background: the clients to compare with, as in "
                    "Explainer(model, X_train.sample(100)). {why}",
                    why=why,
                )
            )
        return self._background

    def _linear_shares(self, linear: Linear, rows: Rows) -> Explanation:
        names = align(rows, self._names, len(self._mean_terms))[1]
        values = linear.terms(rows) - self._mean_terms if len(rows) else np.empty(rows.shape)
        size = len(np.asarray(self._background))
        return Explanation(values, self._base, names, linear.scale, None, self.method, size)

    def _kernel_shares(self, rows: Rows) -> Explanation:
        coalitions = min(self._n_coalitions, 2 ** rows.shape[1])
        predictions = len(rows) * coalitions * len(np.asarray(self._background))
        if predictions > MANY_PREDICTIONS:
            text = _(
                "KernelSHAP will ask the model for {predictions:,} predictions. To wait less, "
                "explain fewer rows, or give a smaller background: 50 rows are often enough.",
                predictions=predictions,
            )
            warnings.warn(text, stacklevel=3)
        return kernel_shap(
            self._output.of,
            rows,
            self._background,
            self._seed,
            n_coalitions=self._n_coalitions,
            scale=self._output.scale,
        )


def _with_zeros(values: Floats, players: list[str], names: list[str], axes: int) -> Floats:
    """Widen the `axes` that follow the rows, from the players to all the names."""
    if len(players) == len(names):
        return values
    wide = schedule.allocate((len(values), *[len(names)] * axes, *values.shape[1 + axes :]))
    wide[:] = 0
    places = [names.index(name) for name in players]
    wide[np.ix_(range(len(values)), *[places] * axes)] = values
    return wide
