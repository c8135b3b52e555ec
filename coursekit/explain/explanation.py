"""Shares of a model's output, with the labels needed to read them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from coursekit.explain.scales import scale_label
from coursekit.messages import Message, _
from coursekit.validation import Floats


@dataclass(frozen=True, eq=False)
class Explanation:
    """For each row, `base_value` plus one share per feature is the model's output."""

    values: Floats  # rows x features, and x outputs where there are several
    base_value: Any  # a float, or an array with one per output
    feature_names: Sequence[str]
    scale: str  # of the output: "log-odds", "probability", ...; `scale_label` is for display
    data: pd.DataFrame | None = None  # the explained rows, under the caller's index
    method: str | None = None  # "TreeSHAP", "LinearSHAP" or "KernelSHAP"; None if made by hand
    background_size: int | None = None  # in rows; None where the trees' cover stood for them
    positive: Hashable | None = None  # the label of the explained class, where it is known
    note: Message | None = None  # why no exact method was used
    groups: tuple[str, ...] = ()  # the features that are sums of several, and so have no value

    def __post_init__(self) -> None:
        values = np.asarray(self.values, dtype=np.float64)
        base = np.asarray(self.base_value, dtype=np.float64)
        names = list(self.feature_names)
        if values.ndim not in (2, 3) or values.shape[1:] != (len(names), *base.shape):
            raise ValueError(
                _(
                    "values has shape {shape}, where the feature names and the base value call for "
                    "rows x {needed}. Give rows x features, and x outputs if several.",
                    shape=str(values.shape),
                    needed=str((len(names), *base.shape)),
                )
            )
        if self.data is not None and self.data.shape != values.shape[:2]:
            raise ValueError(
                _(
                    "data has shape {data} and values {shape}. Give one feature value per share.",
                    data=str(self.data.shape),
                    shape=str(values.shape),
                )
            )
        object.__setattr__(self, "values", values)
        object.__setattr__(self, "base_value", base if base.ndim else float(base))
        object.__setattr__(self, "feature_names", names)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        fields = {
            "shape": self.values.shape,
            "scale": self.scale,
            "base_value": np.round(self.base_value, 4).tolist(),
            "method": self.method,
            "background_size": self.background_size,
            "positive": self.positive,
        }
        shown = ", ".join(f"{key}={value!r}" for key, value in fields.items() if value is not None)
        return f"Explanation({shown})" + (f"\n{self.note}" if self.note else "")

    def __getitem__(self, rows: Any) -> "Explanation":
        """Select rows by position: a number, a slice, a list or a mask. The row axis stays."""
        if isinstance(rows, str | tuple):
            raise TypeError(
                _(
                    "An Explanation selects rows by position, not by {rows}. For a feature use "
                    ".to_frame()[name]; for one output, .output(number).",
                    rows=repr(rows),
                )
            )
        if (
            isinstance(rows, pd.Series)
            and pd.api.types.infer_dtype(rows.dropna().tolist()) == "boolean"
        ):
            if rows.isna().any():
                raise ValueError(_("The mask has missing values. Use mask.fillna(False)."))
            rows = self.per_row(rows, "mask").astype(bool)
        elif isinstance(rows, pd.Index) and self.data is not None:
            labelled = self.data.index.get_indexer_for(rows)
            if (labelled >= 0).all() and not np.array_equal(labelled, rows):
                raise ValueError(
                    _(
                        "These are labels of the explained rows, and an Explanation selects by "
                        "position. Use explanation[explanation.data.index.get_indexer(labels)]."
                    )
                )
        positions = np.atleast_1d(np.arange(len(self))[rows])
        data = None if self.data is None else self.data.iloc[positions]
        return replace(self, values=self.values[positions], data=data)

    def per_row(self, values: Any, name: str) -> NDArray[Any]:
        """`values` as an array, in the rows' order. A Series must carry the rows' own index."""
        is_labelled = isinstance(values, pd.Series) and self.data is not None
        if is_labelled and not values.index.equals(pd.DataFrame(self.data).index):
            raise ValueError(
                _(
                    "The index of {name} differs from that of the explained rows. Pair them by "
                    "label with {name}.loc[explanation.data.index], or by position with "
                    "{name}.to_numpy().",
                    name=name,
                )
            )
        return np.asarray(values)

    @property
    def scale_label(self) -> str:
        return scale_label(self.scale)

    @property
    def prediction(self) -> Floats:
        """The model's output for each row, on the explanation's scale."""
        return self.base_value + self.values.sum(axis=1)

    def output(self, number: int) -> "Explanation":
        """The explanation of one output among several; classes count from 0, in `classes_`."""
        if self.values.ndim == 2:
            raise ValueError(_("This explanation has a single output: use it as it is."))
        if not 0 <= number < self.values.shape[2]:
            raise IndexError(
                _(
                    "The outputs are 0 to {last}, not {number}.",
                    last=self.values.shape[2] - 1,
                    number=number,
                )
            )
        return replace(self, values=self.values[..., number], base_value=self.base_value[number])

    def grouped(self, groups: Mapping[str, Sequence[str]]) -> "Explanation":
        """Sum the shares of each named group of features; the other features stay as they are.

        A group stands where its first feature stood. It has no single value, so its `data` is NaN.
        """
        group_of = _group_of(groups, self.feature_names)
        columns: dict[str, list[int]] = {}
        for column, feature in enumerate(self.feature_names):
            columns.setdefault(group_of.get(feature, feature), []).append(column)
        values = np.stack([self.values[:, each].sum(axis=1) for each in columns.values()], axis=1)
        summed = [
            n
            for n, each in columns.items()
            if len(each) > 1 or self.feature_names[each[0]] in self.groups
        ]
        data = self.data
        if data is not None:
            data = data.iloc[:, [each[0] for each in columns.values()]]
            data = data.set_axis(list(columns), axis=1).copy()
            for name in summed:
                data[name] = np.nan
        return replace(
            self, values=values, feature_names=list(columns), data=data, groups=tuple(summed)
        )

    def to_frame(self) -> pd.DataFrame:
        """The shares, a column per feature, or per (output, feature) if outputs are several."""
        if self.values.ndim == 3:
            outputs = {k: self.output(k).to_frame() for k in range(self.values.shape[2])}
            return pd.concat(outputs, axis=1, names=["output", "feature"])
        index = None if self.data is None else self.data.index
        return pd.DataFrame(self.values, index=index, columns=self.feature_names, copy=True)

    def to_shap(self) -> Any:
        """The same as a `shap.Explanation`, for the plots of that library."""
        try:
            import shap
        except ModuleNotFoundError:
            raise ModuleNotFoundError(
                _("to_shap() needs the shap library: pip install shap")
            ) from None
        return shap.Explanation(
            values=self.values,
            base_values=np.full((len(self), *self.values.shape[2:]), self.base_value),
            data=None if self.data is None else self.data.to_numpy(),
            feature_names=self.feature_names,
        )


def _group_of(groups: Mapping[str, Sequence[str]], features: Sequence[str]) -> dict[str, str]:
    """The group of each grouped feature. Refuses whatever would lose or double a share."""
    group_of: dict[str, str] = {}
    for group, members in groups.items():
        if isinstance(members, str) or len(members) == 0:
            raise ValueError(
                _(
                    "The group {group} needs a list of features, not {members}.",
                    group=repr(group),
                    members=repr(members),
                )
            )
        for feature in members:
            if feature not in features:
                raise ValueError(
                    _(
                        "The group {group} names {feature}, which is not among the features: "
                        "{features}.",
                        group=repr(group),
                        feature=repr(feature),
                        features=features,
                    )
                )
            if group_of.setdefault(feature, group) != group:
                raise ValueError(
                    _(
                        "{feature} is in both {first} and {group}, so its share would count twice. "
                        "Keep it in one group.",
                        feature=repr(feature),
                        first=repr(group_of[feature]),
                        group=repr(group),
                    )
                )
    for group in groups:
        if group in features and group not in group_of:
            raise ValueError(
                _(
                    "The group {group} has the name of a feature outside it. Rename it.",
                    group=repr(group),
                )
            )
    return group_of
