import itertools

import numpy as np
import pytest

from cnn_explorable.errors import InputError
from cnn_explorable.ink.drawing import MAX_POINTS, MAX_STROKES, Drawing
from cnn_explorable.ink.framing import Framing


def test_strokes_become_float_arrays_without_the_empty_ones():
    drawing = Drawing([[(0, 1), (2, 3)], [], [(4, 5)]])
    assert [stroke.tolist() for stroke in drawing.strokes] == [[[0, 1], [2, 3]], [[4, 5]]]
    assert drawing.strokes[0].dtype == float


def test_a_drawing_without_points_is_falsy():
    assert not Drawing([])
    assert not Drawing([[]])
    assert Drawing([[(0, 0)]])


def test_a_drawing_cannot_be_changed():
    points = np.zeros((2, 2))
    drawing = Drawing([points])
    points[0] = 9
    assert drawing == Drawing([[(0, 0), (0, 0)]])
    with pytest.raises(ValueError, match="read-only"):
        drawing.strokes[0][0] = 9
    with pytest.raises(AttributeError):
        drawing.strokes = ()


@pytest.mark.parametrize(
    ("strokes", "cause"),
    [
        (None, "not strokes"),
        ("seven", "pairs of numbers"),
        ([(0, 0), (1, 1)], "pairs of numbers"),
        ([[(0, 0, 0)]], "pairs of numbers"),
        ([[("0", "1")]], "pairs of numbers"),
        ([[(0, 0), (1,)]], "not strokes"),
        ([[(0, np.nan)]], "NaN"),
        ([[(np.inf, 0)]], "infinity"),
        ([np.zeros((MAX_POINTS, 2)), [(0, 0)]], "at most"),
        ([[(0, 0)]] * (MAX_STROKES + 1), "at most"),
        ([itertools.repeat((0, 0))], "at most"),
    ],
)
def test_bad_strokes_are_refused(strokes, cause):
    with pytest.raises(InputError, match=cause):
        Drawing(strokes)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ((29, "box", 2), "size"),
        ((np.nan, "box", 2), "size"),
        (("20", "box", 2), "size"),
        ((20, "middle", 2), "centre"),
        ((20, "mass", 0), "pen"),
        ((20, "mass", 20), "pen"),
    ],
)
def test_an_impossible_framing_is_refused(fields, cause):
    with pytest.raises(InputError, match=f"framing's {cause}"):
        Framing(*fields)
