from hypothesis import given
from hypothesis import strategies as st

from ebl_nlg.tools.profile import plots

VALUES = st.just(0.0) | st.floats(1e-4, 1e7)


@given(st.lists(st.tuples(VALUES, VALUES), min_size=1))
def test_points_are_within_plot_bounds(points):
    x_axis = plots.build_linear_axis(max(x for x, _ in points))
    y_axis = plots.build_logarithmic_axis([y for _, y in points])
    plot = plots.build_plot([plots.Series("", "", points)], x_axis, y_axis)
    for x, y in plot.series[0].line:
        assert plots.LEFT <= x <= plots.RIGHT
        assert plots.TOP <= y <= plots.BOTTOM


def test_tick_labels_are_round_numbers():
    plot = plots.build_plot(
        [], plots.build_linear_axis(2338), plots.build_logarithmic_axis([0.04, 70])
    )
    assert [label for _, label in plot.x_ticks] == ["0", "500", "1,000", "1,500", "2,000", "2,500"]
    assert [label for _, label in plot.y_ticks] == ["0.01", "0.1", "1", "10", "100"]
