"""Made-up explanations, and what can be read back from a drawn plot."""

from itertools import combinations

import numpy as np
import pandas as pd
from matplotlib.text import Text

from coursekit.explain import Explanation

SMALL = Explanation(
    values=np.array([[0.25, -1.0, 0.5, -0.125], [-0.75, -1.0, 0.75, 0.0], [0.5, 2.0, -0.25, 0.0]]),
    base_value=-1.0,
    feature_names=["age", "delay", "limit", "city"],
    scale="log-odds",
    data=pd.DataFrame(
        {
            "age": [30, 50, 40],
            "delay": [0, 0, 2],
            "limit": [20_000.0, np.nan, 500_000.0],
            "city": ["Taipei", "Tainan", None],
        },
        index=[7, 8, 9],
    ),
)


def awkward(rows=200, scale=1.0, seed=0):
    """23 features: long names with dollar signs, missing values, categories, a constant."""
    rng = np.random.default_rng(seed)
    names = [
        f"Amount in $ of the statement that was issued to the client, in $\\bad{{ in month {k}"
        if k % 2
        else f"a_long_name_of_the_kind_that_pipelines_make_{k}"
        for k in range(23)
    ]
    data = pd.DataFrame(rng.lognormal(10, 1, (rows, 23)), columns=names)
    data[names[0]] = data[names[0]].where(rng.random(rows) > 0.1)
    data[names[1]] = pd.Categorical(rng.choice(["graduate school", "$5 to $\\x", None], rows))
    data[names[2]] = 1
    data[names[3]] = pd.array(rng.choice([1, 2, 3, None], rows), dtype="Int64")
    data[names[4]] = rng.choice([f"town number {k}" for k in range(40)], rows)
    values = scale * rng.normal(size=(rows, 23)) * 0.75 ** np.arange(23)
    return Explanation(values, 30 * scale, names, "$ per month", data)


def row_names(ax):
    return [text.get_text() for text in ax.get_yticklabels()]


def texts(ax):
    return [text.get_text().replace("\N{MINUS SIGN}", "-") for text in ax.texts]


def bar_ends(ax):
    return [(bar.get_x(), bar.get_x() + bar.get_width()) for bar in ax.patches]


def label_boxes(figure):
    """Every piece of text that is drawn, with its box in pixels."""
    figure.draw_without_rendering()
    hidden = set()
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis):
            low, high = sorted(axis.get_view_interval())
            used = len(axis.get_majorticklocs())
            for position, tick in enumerate(axis.majorTicks):
                if position >= used or not low <= tick.get_loc() <= high:
                    hidden |= {tick.label1, tick.label2}
    return [
        (text.get_text(), text.get_window_extent().padded(-0.5))
        for text in set(figure.findobj(Text)) - hidden
        if text.get_visible() and text.get_text()
    ]


def unreadable(figure, boxes):
    """The labels that overlap another, or are cut off by the edge of the figure."""
    page = figure.bbox.padded(2)
    cut = [text for text, box in boxes if not (page.contains(*box.min) and page.contains(*box.max))]
    overlapping = [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]
    return [f"{text!r} is cut off" for text in cut] + [f"{a!r} hides {b!r}" for a, b in overlapping]


def assert_readable(figure):
    assert unreadable(figure, label_boxes(figure)) == []
