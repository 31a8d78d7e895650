"""Plots, each returned as a matplotlib Figure. Users' words are drawn as plain text."""

from collections import Counter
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
    """Start a figure in the style of the others, and return its axes."""
    axes = optional("matplotlib.figure").Figure(figsize=(7, 4.5), layout="constrained").subplots()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.grid(alpha=0.3)
    return axes


def _literal(text: object) -> str:
    return printable(text).replace("$", r"\$")


def save(figure: Any, path: Location) -> None:
    """Write a figure, in the format of the name's ending."""
    with atomic_output(path) as file:
        figure.savefig(file, format=ending_of(path)[1:] or "png", dpi=130)


def _spread_ranks(words: int) -> Array:
    return np.unique(np.geomspace(1, words, 2000).round().astype(int))


def zipf_fit(counts: ArrayLike, fits: Sequence[ZipfFit], keys: Sequence[Key] | None = None) -> Any:
    """Plot falling counts against rank, with the laws from `zipf.fit` and their critical words."""
    values = np.asarray(counts)
    ranks = _spread_ranks(len(values))
    axes = new_axes("Rank", "Count")
    axes.loglog(ranks, values[ranks - 1], ".", color="0.5", markersize=3, label="corpus")
    for fit in fits:
        rank = fit.critical_rank
        word = f"rank {rank}" if keys is None else f"“{_literal(keys[rank - 1])}”"
        label = f"{fit.method}: β = {fit.beta:.3f}, critical word {word}"
        (line,) = axes.loglog(ranks, fit.predict(ranks), linewidth=1, label=label)
        axes.plot(rank, fit.critical_count, "o", color=line.get_color(), fillstyle="none", ms=9)
    axes.legend()
    return axes.figure


def noise_distributions(probabilities: Mapping[str, Array]) -> Any:
    """Plot noise distributions by name. Each has the commonest word first."""
    axes = new_axes("Rank", "Probability of being drawn")
    for name, values in probabilities.items():
        ranks = _spread_ranks(len(values))
        axes.loglog(ranks, values[ranks - 1], label=_literal(name))
    axes.legend()
    return axes.figure


def loss(losses: Sequence[float]) -> Any:
    """Plot a model's ``losses``."""
    axes = new_axes("Epoch", "Mean loss per example")
    axes.plot(range(1, len(losses) + 1), losses, "o-")
    axes.xaxis.get_major_locator().set_params(integer=True)
    return axes.figure


def position_importance(model: Any) -> Any:
    """Plot how much each place in the window counts, for a model with position weights."""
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


def _label(axes: Any, keys: Sequence[Key], points: Array, size: int = 10) -> None:
    """Each label takes the nearest place that covers no point and no earlier label."""
    axes.figure.draw_without_rendering()
    spots, scale = axes.transData.transform(points), 72 / axes.figure.dpi
    taken, frame = np.hstack([spots - 4, spots + 4]), axes.bbox.extents
    ways = np.exp(1j * np.pi * np.array([0, 4, 1, 7, 3, 5, 2, 6]) / 4).view(float).reshape(-1, 2)
    for key, point, spot in zip(keys, points, spots, strict=True):
        text = axes.annotate(_literal(key), point, (0, 0), textcoords="offset points", size=size)
        half = text.get_window_extent().size / 2
        centres = np.vstack([spot + ways * gap + ways.round() * half for gap in range(7, 80, 12)])
        boxes = np.hstack([centres - half, centres + half])[:, None]
        covers = ((boxes[..., :2] < taken[:, 2:]) & (boxes[..., 2:] > taken[:, :2])).all(axis=2)
        leaves = ((boxes[..., :2] < frame[:2]) | (boxes[..., 2:] > frame[2:])).any(axis=(1, 2))
        best = np.argmin(covers.sum(axis=1) + leaves)
        text.set(position=(centres[best] - spot) * scale, ha="center", va="center", in_layout=False)
        if best >= len(ways):
            edge = axes.transData.inverted().transform(spot.clip(*boxes[best, 0].reshape(2, 2)))
            axes.plot(*np.transpose([point, edge]), color="0.6", lw=0.5, scalex=False, scaley=False)
        taken = np.vstack([taken, boxes[best]])


def neighbourhood(wv: Any, keys: Sequence[Key], asked: int = 1) -> Any:
    """Plot keys on their first two principal components. The first ``asked`` are highlighted."""
    points = _principal_plane(wv[keys])
    axes = new_axes("First principal component", "Second principal component")
    axes.scatter(*points.T, c=["C3" if index < asked else "C0" for index in range(len(keys))])
    axes.margins(0.12)
    _label(axes, keys, points)
    return axes.figure


def classes(wv: Any, labels: Mapping[Key, Any], most_keys: int = 20_000) -> Any:
    """Plot keys on their first two principal components, in a colour for each one's class.

    The ten commonest classes have colours, and the rest are grey.
    """
    pairs = list(labels.items())
    keys, own = zip(*pairs[:: 1 + len(pairs) // most_keys], strict=True)
    points, axes = (
        _principal_plane(wv[list(keys)]),
        new_axes("First principal component", "Second principal component"),
    )
    ranked = [label for label, _ in Counter[Any](own).most_common(11)]
    for rank, label in reversed(list(enumerate(ranked))):
        shown = slice(None) if rank == 10 else np.array([each == label for each in own])
        colour, name = ("0.8", "others") if rank == 10 else (f"C{rank}", _literal(label))
        axes.scatter(*points[shown].T, s=8, color=colour, label=f" {name}")
    axes.figure.legend(loc="outside right upper", reverse=True)
    return axes.figure


def movements(old: Any, new: Any, keys: Sequence[Key]) -> Any:
    """Plot each key's move from its old neighbours to its new ones, in a panel of its own."""
    new, columns = new.aligned_to(old), min(len(keys), 3)
    rows, panels = -(-len(keys) // columns), []
    figure = optional("matplotlib.figure").Figure((4 * columns, 3 * rows), layout="constrained")
    for number, key in enumerate(keys, 1):
        before, after = ([key, *dict(wv.most_similar([key], topn=4))] for wv in (old, new))
        points = _principal_plane(np.vstack([old[before], new[after]]))
        axes = figure.add_subplot(rows, columns, number, xticks=[], yticks=[], title=_literal(key))
        axes.annotate("", points[len(before)], points[0], arrowprops={"arrowstyle": "->"})
        axes.scatter(*points.T, c=["C0"] * len(before) + ["C3"] * len(after), s=12)
        axes.margins(0.2)
        panels.append((axes, before + after, points))
    figure.suptitle("Old (blue) and new (red)")
    for panel in panels:
        _label(*panel, size=8)
    return figure


def confusion(result: Any, most_labels: int = 25) -> Any:
    """Plot where each label's texts went, from `evaluation.classification`.

    Of many labels it shows those with the most errors, and one column for all others.
    """
    errors = dict.fromkeys(result.labels, 0)
    for (true, given), count in result.confusion.items():
        for label in {true, given} & errors.keys() if true != given else ():
            errors[label] += count
    chosen = set(sorted(errors, key=lambda label: -errors[label])[:most_labels])
    labels = [label for label in errors if label in chosen]
    counts = np.array([[result.confusion[true, given] for given in labels] for true in labels])
    texts = np.array([[result.labels[label].texts] for label in labels])
    names = [_literal(str(label)[:40]) for label in labels]
    others = [f"({len(errors) - len(labels):,} others)"] * (len(labels) < len(errors))
    if others:
        counts = np.hstack([counts, texts - counts.sum(axis=1, keepdims=True)])
    shares = counts / texts.clip(1)
    axes = new_axes("Label given", "True label")
    side = 3 + 0.3 * len(labels) + 0.07 * max(map(len, names))
    axes.figure.set_size_inches(side + 1, side)
    axes.grid(False)
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.figure.colorbar(image, label="Share of the true label's texts", shrink=0.7)
    axes.set_xticks(
        range(counts.shape[1]), names + others, rotation=45, ha="right", rotation_mode="anchor"
    )
    axes.set_yticks(range(len(names)), names)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", size=8, c=colour)
    return axes.figure


def comparison(cells: Sequence[Any], metric: str) -> Any:
    """Plot one score of what `compare` returned, with its intervals."""
    values = {n: list(dict.fromkeys(str(c.settings[n]) for c in cells)) for n in cells[0].settings}
    across = max(values, key=lambda name: len(values[name]))
    series: dict[str, list[Any]] = {}
    for cell in cells:
        others = (f"{name} {value}" for name, value in cell.settings.items() if name != across)
        series.setdefault(", ".join(others), []).append(cell)
    axes = new_axes(across, _literal(metric))
    for label, members in series.items():
        scores = [cell.scores[metric] for cell in members]
        means, margins = [s.mean for s in scores], np.nan_to_num([s.margin for s in scores])
        axes.errorbar(range(len(means)), means, margins, fmt="o-", capsize=3, label=_literal(label))
    axes.set_xticks(range(len(values[across])), map(_literal, values[across]))
    if len(series) > 1:
        axes.legend()
    return axes.figure
