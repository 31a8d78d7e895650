"""Plots, each returned as a matplotlib Figure. Users' words are drawn as plain text."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zipfvec._extras import optional
from zipfvec._types import Array, Key, Location
from zipfvec.io.figures import printable
from zipfvec.io.outputs import atomic_output
from zipfvec.io.paths import ending_of
from zipfvec.training.likelihood import context_offsets
from zipfvec.vectors.search import unit
from zipfvec.zipf import ZipfFit


def new_axes(xlabel: str, ylabel: str) -> Any:
    """Start a figure in the style of the others.

    Parameters
    ----------
    xlabel
        The label across.
    ylabel
        The label up.

    Returns
    -------
    object
        Its axes.
    """
    axes = optional("matplotlib.figure").Figure(figsize=(7, 4.5), layout="constrained").subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid(alpha=0.3)
    return axes


def _literal(text: object) -> str:
    return printable(text).replace("$", r"\$")


def save(figure: Any, path: Location) -> None:
    """Write a figure, in the format of the name's ending.

    Parameters
    ----------
    figure
        A matplotlib figure.
    path
        A path, a URL or an open file.
    """
    with atomic_output(path) as file:
        figure.savefig(file, format=ending_of(path)[1:] or "png", dpi=130)


def _spread_ranks(words: int) -> Array:
    return np.unique(np.geomspace(1, words, 2000).round().astype(int))


def zipf_fit(counts: ArrayLike, fits: Sequence[ZipfFit], keys: Sequence[Key] | None = None) -> Any:
    """Plot count against rank, with fitted laws and their critical words.

    Parameters
    ----------
    counts
        The commonest first.
    fits
        What `zipf.fit` gave.
    keys
        The words, to name the critical ones.

    Returns
    -------
    object
        The figure.
    """
    values = np.asarray(counts)
    ranks = _spread_ranks(len(values))
    axes = new_axes("Rank", "Count")
    axes.loglog(ranks, values[ranks - 1], ".", color="0.5", markersize=3, label="corpus")
    for fit in fits:
        word = (
            f"rank {fit.critical_rank}"
            if keys is None
            else f"“{_literal(keys[fit.critical_rank - 1])}”"
        )
        label = f"{fit.method}: β = {fit.beta:.3f}, critical word {word}"
        (line,) = axes.loglog(ranks, fit.predict(ranks), linewidth=1, label=label)
        axes.plot(
            fit.critical_rank,
            fit.critical_count,
            "o",
            color=line.get_color(),
            fillstyle="none",
            markersize=9,
        )
    axes.legend()
    return axes.figure


def noise_distributions(probabilities: Mapping[str, Array]) -> Any:
    """Plot noise distributions over the words.

    Parameters
    ----------
    probabilities
        By name, each with the commonest word first.

    Returns
    -------
    object
        The figure.
    """
    axes = new_axes("Rank", "Probability of being drawn")
    for name, values in probabilities.items():
        ranks = _spread_ranks(len(values))
        axes.loglog(ranks, values[ranks - 1], label=_literal(name))
    axes.legend()
    return axes.figure


def loss(losses: Sequence[float]) -> Any:
    """Plot the loss of each epoch.

    Parameters
    ----------
    losses
        A model's ``losses``.

    Returns
    -------
    object
        The figure.
    """
    axes = new_axes("Epoch", "Mean loss per example")
    axes.plot(range(1, len(losses) + 1), losses, "o-")
    axes.xaxis.get_major_locator().set_params(integer=True)
    return axes.figure


def position_importance(model: Any) -> Any:
    """Plot how much each place in the window counts.

    Parameters
    ----------
    model
        A trained model.

    Returns
    -------
    object
        The figure.

    Raises
    ------
    ValueError
        If the model has no position weights.
    """
    if getattr(model, "positions", None) is None:
        raise ValueError("the model has no position weights: train it with position_weights=True")
    offsets = context_offsets(model, model.window)
    axes = new_axes("Offset from the predicted word", "Root mean square of its weights")
    axes.bar(offsets, np.sqrt(np.square(model.offset_weights(offsets)).mean(axis=1)))
    axes.xaxis.get_major_locator().set_params(integer=True)
    return axes.figure


def _principal_plane(vectors: Array) -> Array:
    units = unit(vectors)
    left, strengths, _ = np.linalg.svd(units - units.mean(axis=0), full_matrices=False)
    return np.pad(left * strengths, ((0, 0), (0, 1)))[:, :2]


def neighbourhood(wv: Any, keys: Sequence[Key], asked: int = 1) -> Any:
    """Plot keys on their first two principal components.

    Parameters
    ----------
    wv
        The vectors, or a model that has them.
    keys
        The keys to show.
    asked
        This many of the first are highlighted.

    Returns
    -------
    object
        The figure.

    Raises
    ------
    KeyError
        If a key is unknown.
    """
    points = _principal_plane(wv[keys])
    axes = new_axes("First principal component", "Second principal component")
    axes.scatter(*points.T, c=["C3" if index < asked else "C0" for index in range(len(keys))])
    for key, point in zip(keys, points, strict=True):
        axes.annotate(_literal(key), point, xytext=(4, 3), textcoords="offset points")
    axes.margins(0.12)
    return axes.figure


def movements(old: Any, new: Any, keys: Sequence[Key]) -> Any:
    """Plot each key's move from its old neighbours to its new ones.

    Parameters
    ----------
    old, new : KeyedVectors
    keys : list of keys
        Both models must have them. Each gets a panel.

    Returns
    -------
    matplotlib.figure.Figure
    """
    new, columns = new.aligned_to(old), min(len(keys), 3)
    rows = -(-len(keys) // columns)
    figure = optional("matplotlib.figure").Figure((4 * columns, 3 * rows), layout="constrained")
    for number, key in enumerate(keys, 1):
        before, after = (
            [key, *(k for k, _ in wv.most_similar([key], topn=4))] for wv in (old, new)
        )
        points = _principal_plane(np.vstack([old[before], new[after]]))
        axes = figure.add_subplot(rows, columns, number, xticks=[], yticks=[], title=_literal(key))
        axes.annotate("", points[len(before)], points[0], arrowprops={"arrowstyle": "->"})
        colours = ["C0"] * len(before) + ["C3"] * len(after)
        axes.scatter(*points.T, c=colours, s=12)
        for label, point, colour in zip(before + after, points, colours, strict=True):
            axes.annotate(
                _literal(label), point, (3, 3), textcoords="offset points", color=colour, size=8
            )
        axes.margins(0.2)
    figure.suptitle("Old (blue) and new (red)")
    return figure


def comparison(cells: Sequence[Any], metric: str) -> Any:
    """Plot one score of a comparison, with its intervals.

    Parameters
    ----------
    cells
        What `compare` returned.
    metric
        The score's name.

    Returns
    -------
    object
        The figure.
    """
    values = {
        name: list(dict.fromkeys(str(c.settings[name]) for c in cells))
        for name in cells[0].settings
    }
    across = max(values, key=lambda name: len(values[name]))
    series: dict[str, list[Any]] = {}
    for cell in cells:
        others = (f"{name} {value}" for name, value in cell.settings.items() if name != across)
        series.setdefault(", ".join(others), []).append(cell)
    axes = new_axes(across, _literal(metric))
    for label, members in series.items():
        means, margins = zip(
            *((c.scores[metric].mean, c.scores[metric].margin) for c in members), strict=True
        )
        axes.errorbar(
            range(len(members)),
            means,
            np.nan_to_num(margins),
            fmt="o-",
            capsize=3,
            label=_literal(label),
        )
    axes.set_xticks(range(len(values[across])), map(_literal, values[across]))
    if len(series) > 1:
        axes.legend()
    return axes.figure
