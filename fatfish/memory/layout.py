"""Vectors onto a plane, keeping neighbours together: t-SNE, started from principal components."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.floating[Any]]
STEPS, NEIGHBOURS, MARGIN = 200, 10, 0.05


def flatten(rows: Points) -> Points:
    """Unit rows in, points within the unit square out. The same rows give the same points."""
    count = len(rows)
    if count < 3:
        return np.array([[0.5, 0.5]] if count == 1 else [[0.35, 0.45], [0.65, 0.55]], np.float32)
    pull, points = _affinities(rows @ rows.T), _start(rows)
    speed = np.zeros_like(points)
    for step in range(STEPS):
        lengths = (points**2).sum(axis=1)
        closeness = 1 / (1 + lengths[:, None] + lengths - 2 * points @ points.T)
        np.fill_diagonal(closeness, 0)
        # Pulling harder at first lets groups form before they settle.
        force = (pull * (4 if step < STEPS // 4 else 1) - closeness / closeness.sum()) * closeness
        speed = 0.8 * speed - count / 4 * (force.sum(axis=1)[:, None] * points - force @ points)
        points = points + speed
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    placed: Points = 0.5 + points * (0.5 - MARGIN) / max(float(np.abs(points).max()), 1e-9)
    return placed


def _affinities(likeness: Points) -> Points:
    """Each row is drawn to its nearest few, and most to the very nearest."""
    np.fill_diagonal(likeness, -1)
    ordered = np.sort(likeness, axis=1)
    best, edge = ordered[:, -1:], ordered[:, -min(NEIGHBOURS, len(likeness) - 1)][:, None]
    weights = np.exp(3 * (likeness - best) / np.maximum(best - edge, 0.05))
    np.fill_diagonal(weights, 0)
    weights /= weights.sum(axis=1, keepdims=True)
    both: Points = (weights + weights.T) / (2 * len(likeness))
    return both


def _start(rows: Points) -> Points:
    centred = rows - rows.mean(axis=0)
    _, axes = np.linalg.eigh(centred @ centred.T)
    jitter = np.random.default_rng(0).normal(0, 0.01, (len(rows), 2))
    start: Points = (axes[:, -2:] + jitter).astype(np.float32)
    return start
