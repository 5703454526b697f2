"""Greedy placement of point labels so that they do not overlap. All lengths are in points (pt).

A *box* is a row of (centre x, centre y, half width, half height).
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from quillprint.runtime.arrays import Floats

_MARKER_RADIUS = 3.5
_MIN_DISTANCE, _DISTANCE_STEP, _CROWDING_RADIUS = 5.0, 7.0, 30
_ANGLES = np.radians([0, 180, 90, 270, 30, 150, 330, 210, 60, 120, 300, 240, 15, 165, 345, 195])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_LEADER_STEP = 3.0
_LEADER_FRACTIONS = np.linspace(0.2, 1, 9)  # where a leader line is tested for crossings


class LabelPlacement(NamedTuple):
    """Each label's anchor, and the side of it (-1, 0 or 1, in x and y) that the label is on."""

    anchors: Floats
    sides: Floats
    is_collision_free: bool


def estimate_text_width(text: str, font_size: float) -> float:
    """Return slightly more than the width in most sans-serif fonts, as a browser picks its own."""
    full_width_count = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    wide_count = sum(char.isupper() or char.isdigit() or char in "mw" for char in text)
    return font_size * (0.56 * len(text) + 0.46 * full_width_count + 0.14 * wide_count)


def place_labels(
    points: Floats, labels: Sequence[str], font_size: float, axes_size: Floats, max_distance: float
) -> LabelPlacement:
    """Give each label, the most crowded first, its nearest free position up to ``max_distance``."""
    radii = np.arange(_MIN_DISTANCE, max_distance, _DISTANCE_STEP)
    offsets = (radii[:, None, None] * _DIRECTIONS).reshape(-1, 2)
    # A label touches its anchor with the edge or corner that faces the point.
    offset_sides = np.tile(np.clip(_DIRECTIONS * 4, -1, 1).round(), (len(radii), 1))
    has_no_leader = np.arange(len(offsets)) < len(_ANGLES)
    marker_boxes = np.hstack([points, np.full(points.shape, _MARKER_RADIUS)])
    label_boxes = leader_boxes = marker_boxes[:0]
    anchors, sides, is_collision_free = points.copy(), points.copy(), True
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    for index in np.argsort(-(distances < _CROWDING_RADIUS).sum(axis=1), kind="stable").tolist():
        width = estimate_text_width(labels[index], font_size)
        half_size = np.array([width / 2 + 1, font_size * 0.6])
        centres = points[index] + offsets + offset_sides * half_size
        is_outside = (abs(centres - axes_size / 2) + half_size > axes_size / 2).any(axis=1)
        obstacles = np.vstack([marker_boxes, label_boxes, leader_boxes])
        collisions = _count_overlaps(centres, half_size, obstacles) + 9 * is_outside
        other_markers = marker_boxes[distances[index] > _MARKER_RADIUS]
        samples = (points[index] + _LEADER_FRACTIONS[:, None, None] * offsets).reshape(-1, 2)
        crossings = _count_overlaps(samples, np.zeros(2), np.vstack([other_markers, label_boxes]))
        crossings = crossings.reshape(len(_LEADER_FRACTIONS), -1)
        # Without a leader line, a label that is as near to another point is ambiguous.
        is_ambiguous = has_no_leader & (_count_overlaps(centres, half_size + 2, other_markers) > 0)
        best = int((3 * collisions + crossings.any(axis=0) + is_ambiguous).argmin())
        is_collision_free &= not (collisions[best] or crossings[:, best].sum() > 1)
        anchors[index], sides[index] = points[index] + offsets[best], offset_sides[best]
        label_boxes = np.vstack([label_boxes, [*centres[best], *half_size]])
        step_count = int(np.linalg.norm(offsets[best]) / _LEADER_STEP)
        leader = np.linspace(points[index], anchors[index], step_count + 1)[1:]
        leader_boxes = np.vstack([leader_boxes, np.hstack([leader, np.zeros_like(leader)])])
    return LabelPlacement(anchors, sides, is_collision_free)


def _count_overlaps(centres: Floats, half_size: Floats, boxes: Floats) -> Floats:
    overlaps_x = abs(centres[:, None, 0] - boxes[:, 0]) < half_size[0] + boxes[:, 2]
    overlaps_y = abs(centres[:, None, 1] - boxes[:, 1]) < half_size[1] + boxes[:, 3]
    return (overlaps_x & overlaps_y).sum(axis=1)
