"""Every SHAP plot stays readable on awkward data, and refuses what it cannot show."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from coursekit.explain import Explanation
from coursekit.plots import explanations as plots
from tests.plots.drawn import SMALL, assert_readable, awkward, label_boxes


def products(explanation):
    shares = explanation.values.reshape(len(explanation), -1)
    return shares[:, :, None] * np.sign(shares[:, None, :])


CALLS = {
    "waterfall": lambda e, **more: plots.waterfall(e[:1], **more),
    "force": lambda e, **more: plots.force(e[:1], **more),
    "mean_abs_bars": plots.mean_abs_bars,
    "beeswarm": plots.beeswarm,
    "dependence": lambda e, **more: plots.dependence(e, e.feature_names[0], **more),
    "interaction_heatmap": lambda e, **more: plots.interaction_heatmap(e, products(e), **more),
    "compare": lambda e, **more: plots.compare(e[:2], **more),
    "explanation_clusters": lambda e, **more: plots.explanation_clusters(
        e, np.arange(len(e)) % 5, **more
    ),
}
every_plot = pytest.mark.parametrize("name", plots.__all__)


@every_plot
@pytest.mark.parametrize(("scale", "all_features"), [(1, True), (1e-9, False), (1e6, False)])
def test_labels_neither_overlap_nor_leave_the_figure(name, scale, all_features):
    more = {"max_features": 23} if all_features and name != "dependence" else {}
    assert_readable(CALLS[name](awkward(scale=scale), **more).figure)


@pytest.mark.parametrize(("feature", "colour"), [(0, 1), (1, 0), (2, 3), (3, 2), (4, 4)])
def test_dependence_reads_any_kind_of_column(feature, colour):
    many = awkward()
    names = many.feature_names
    ax = plots.dependence(many, names[feature], colour_by=names[colour])
    assert np.isfinite(ax.collections[-1].get_offsets()).sum() == 2 * len(many)
    assert_readable(ax.figure)


@pytest.mark.parametrize("features", [1, 2, 3, 4, 5])
def test_a_short_beeswarm_has_room_for_its_colour_bar(features):
    many = awkward()
    data = many.data.iloc[:, [0, 3, 5, 6, 7][:features]].set_axis(list("abcde")[:features], axis=1)
    few = replace(many, values=many.values[:, :features], feature_names=list(data), data=data)
    assert_readable(plots.beeswarm(few).figure)


@pytest.mark.parametrize("name", ["waterfall", "force", "compare", "beeswarm", "dependence"])
def test_raw_text_shows(name):
    history = ["delay in paying off", "all credits at this bank paid back duly"]
    data = pd.DataFrame({"history": history * 9, "age": range(18)})
    shares = np.column_stack([[1, -0.4] * 9, np.linspace(-0.2, 0.2, 18)])
    figure = CALLS[name](Explanation(shares, 0, list(data), "log-odds", data)).figure
    assert any(history[0] in " ".join(text.split()) for text, _ in label_boxes(figure))
    assert_readable(figure)


@every_plot
def test_it_draws_on_the_given_axes_and_names_its_scale(name):
    ax = Figure(layout="constrained").subplots()
    assert CALLS[name](SMALL, ax=ax) is ax
    assert ax.get_title().endswith("?")
    assert any("(log-odds)" in text for text, _ in label_boxes(ax.figure))


@every_plot
@pytest.mark.filterwarnings("error")
def test_shares_of_zero_and_no_feature_values_can_be_drawn(name):
    flat = replace(
        SMALL, values=np.zeros((3, 4)), data=SMALL.data if name == "dependence" else None
    )
    assert_readable(CALLS[name](flat).figure)


@every_plot
def test_several_outputs_are_refused(name):
    several = replace(SMALL, values=np.zeros((3, 4, 2)), base_value=np.zeros(2))
    with pytest.raises(ValueError, match=r"2 outputs.*explanation\.output\(0\)"):
        CALLS[name](several)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plots.waterfall(SMALL), r"3 rows.*explanation\[0\]"),
        (lambda: plots.force(SMALL), r"3 rows.*explanation\[0\]"),
        (lambda: plots.compare(SMALL[0]), r"1 row,.*explanation\[\[0, 1\]\]"),
        (lambda: plots.compare(SMALL[:2], names="AB"), "one name for each"),
        (lambda: plots.beeswarm(SMALL[:0]), "is empty"),
        (lambda: plots.beeswarm(replace(SMALL, values=SMALL.values * np.nan)), "NaN"),
        (lambda: plots.mean_abs_bars(SMALL, max_features=0), "max_features must be"),
        (lambda: plots.dependence(SMALL, "LIMIT"), "Closest: limit"),
        (lambda: plots.dependence(SMALL, "age", colour_by="town"), "No feature is called 'town'"),
        (lambda: plots.dependence(replace(SMALL, data=None), "age"), "no feature values"),
        (lambda: plots.interaction_heatmap(SMALL, np.zeros((2, 4, 4))), "the same rows"),
        (lambda: plots.interaction_heatmap(SMALL, products(SMALL), max_features=1), "two features"),
        (lambda: plots.explanation_clusters(SMALL, [0, 1]), "a label per row"),
        (lambda: plots.explanation_clusters(awkward(), range(200)), "at most 12"),
    ],
)
def test_bad_input_is_told_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_bare_shares_are_refused():
    with pytest.raises(TypeError, match="not a numpy.ndarray"):
        plots.beeswarm(SMALL.values)
