"""Layout of line plots in SVG coordinates."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

type Point = tuple[float, float]

WIDTH, HEIGHT = 360, 230
LEFT, RIGHT, TOP, BOTTOM = 46, 348, 10, 192

_MAX_TICKS = 6


class Series(NamedTuple):
    """The points of a polyline and of a scatter plot. `style` is a CSS class."""

    name: str
    style: str
    line: Sequence[Point]
    dots: Sequence[Point] = ()


class Axis(NamedTuple):
    """`normalise` maps a value to its position on the axis, from 0 to 1."""

    ticks: list[float]
    normalise: Callable[[float], float]
    unit: str = ""


class Plot(NamedTuple):
    """Series in SVG coordinates, and ticks as (SVG coordinate, label)."""

    series: list[Series]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def build_linear_axis(max_value: float, unit: str = "", min_step: float = 1) -> Axis:
    """Return an axis from 0 to at least `max_value`, in steps of 1, 2 or 5 times a power of ten."""
    max_value = max(max_value, min_step)
    power = 10.0 ** math.floor(math.log10(max_value / _MAX_TICKS))
    steps = (max(power * factor, min_step) for factor in (1, 2, 5, 10))
    step = next(step for step in steps if max_value / step <= _MAX_TICKS)
    ticks = [step * index for index in range(math.ceil(max_value / step) + 1)]
    return Axis(ticks, lambda value: value / ticks[-1], unit)


def build_logarithmic_axis(values: Sequence[float]) -> Axis:
    """Return an axis of powers of ten that spans `values`. Zero maps to its start."""
    exponents = [math.log10(value) for value in values if value > 0] or [0.0]
    low = math.floor(min(exponents))
    high = max(math.ceil(max(exponents)), low + 1)
    ticks = [10.0**exponent for exponent in range(low, high + 1)]
    return Axis(ticks, lambda value: (math.log10(max(value, ticks[0])) - low) / (high - low))


def build_plot(series: Sequence[Series], x_axis: Axis, y_axis: Axis) -> Plot:
    def scale_x(value: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * x_axis.normalise(value), 1)

    def scale_y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * y_axis.normalise(value), 1)

    def scale_points(points: Sequence[Point]) -> list[Point]:
        return [(scale_x(x), scale_y(y)) for x, y in points]

    return Plot(
        [
            item._replace(line=scale_points(item.line), dots=scale_points(item.dots))
            for item in series
        ],
        [(scale_x(tick), f"{tick:,.10g}{x_axis.unit}") for tick in x_axis.ticks],
        [(scale_y(tick), f"{tick:,.10g}{y_axis.unit}") for tick in y_axis.ticks],
    )
