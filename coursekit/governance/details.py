"""What a model is made of, for its card: its kind and settings, and those of each step inside."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from coursekit.messages import _
from coursekit.models import final_model
from coursekit.models.parts import branches, is_a, members, steps_of, unwrapped


def summary(model: Any, inputs: Sequence[Any], positive: Any) -> list[tuple[str, str]]:
    """A row for each fact. The settings of a model with parts are in `steps`."""
    packages = {type(part).__module__.partition(".")[0] for part, _read in _parts(model, [])}
    modules: dict[str, Any] = {name: sys.modules.get(name) for name in sorted(packages)}
    versions = [f"{n} {m.__version__}" for n, m in modules.items() if hasattr(m, "__version__")]
    kinds = dict.fromkeys(type(each).__name__ for each in (model, final_model(model)))
    rows = [
        (_("kind"), " \N{RIGHTWARDS ARROW} ".join(kinds)),
        (_("library"), ", ".join(versions)),
        (_("settings"), "" if steps(model) else _settings(model)),
        (_("label that means default"), "" if positive is None else str(positive)),
        (_("inputs ({n})", n=len(inputs)), ", ".join(map(str, inputs))),
    ]
    return [(name, value) for name, value in rows if value]


def steps(model: Any) -> list[tuple[str, str, str]]:
    """Each part in the order of its work: kind, columns, settings. Empty for a single model."""
    rows = [
        (
            _("left as they are") if isinstance(part, str) or _is_identity(part) else _kind(part),
            ", ".join(map(str, read)) or _("all"),
            "" if _is_identity(part) else _settings(part),
        )
        for part, read in _parts(model, [])
    ]
    return rows if len(rows) > 1 else []


def _parts(model: Any, read: Sequence[Any]) -> Iterator[tuple[Any, Sequence[Any]]]:
    """Wrappers come after what they hold, as they act on its result."""
    for step in steps_of(model):
        if is_a(step, "sklearn.compose.ColumnTransformer"):
            names = getattr(step, "feature_names_in_", range(step.n_features_in_))
            for inner, positions, _written in branches(step):
                yield from _parts(inner, [names[position] for position in positions])
        elif is_a(step, "sklearn.pipeline.FeatureUnion"):
            for _name, inner in step.transformer_list:
                yield from () if inner == "drop" else _parts(inner, read)
        else:
            # A calibrated model holds one copy of the same model for each fold.
            for inner in {repr(member): member for member in members(step)}.values():
                yield from _parts(inner, read)
            yield step, read
    if unwrapped(model) is not model:
        yield model, read


def _is_identity(part: Any) -> bool:
    return is_a(part, "sklearn.preprocessing.FunctionTransformer") and part.func is None


def _kind(part: Any) -> str:
    function = getattr(getattr(part, "func", None), "__name__", None)
    return f"{type(part).__name__}({function})" if function else type(part).__name__


def _settings(model: Any) -> str:
    settings = model.get_params(deep=False) if hasattr(model, "get_params") else {}
    return ", ".join(
        f"{name}={value}"
        for name, value in settings.items()
        if isinstance(value, str | int | float | dict) and pd.isna(value) is not True
        if value != "deprecated"
    )
