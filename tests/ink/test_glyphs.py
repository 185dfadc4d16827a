import numpy as np
import pytest

from cnn_explorable.errors import InputError
from cnn_explorable.ink.framing import DIGIT_FRAMING, LETTER_FRAMING
from cnn_explorable.ink.glyphs import CHARACTERS, forms, generate, handwrite
from cnn_explorable.ink.image import to_image
from cnn_explorable.ink.splines import spline


def test_four_knots_make_a_circle():
    curve = spline(np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 0)]))
    np.testing.assert_allclose(np.hypot(*curve.T), 1, atol=1e-3)


def test_every_character_has_several_forms_inside_the_margin():
    assert len(CHARACTERS) == 62
    rng = np.random.default_rng(0)
    for character in sorted(CHARACTERS):
        assert len(set(forms(character))) >= 3
        for drawing in [*forms(character), *(handwrite(character, rng) for _ in range(10))]:
            assert abs(np.concatenate(drawing.strokes) - 0.5).max() < 0.4


def test_corners_stay_sharp():
    x, y = forms("L")[0].strokes[0].T
    assert (np.isclose(x, x.min()) | np.isclose(y, y.max())).all()


def test_generated_sets_are_balanced_shuffled_and_seeded():
    images, labels = generate("012", 8, DIGIT_FRAMING, seed=1)
    assert (images.shape, images.dtype) == ((24, 28, 28), np.uint8)
    assert np.bincount(labels).tolist() == [8, 8, 8]
    assert labels.tolist() != sorted(labels)
    assert len({image.tobytes() for image in images}) == 24
    assert np.array_equal(images, generate("012", 8, DIGIT_FRAMING, seed=1)[0])
    assert not np.array_equal(images, generate("012", 8, DIGIT_FRAMING, seed=2)[0])


def nearest(images, characters):
    known = [(c, to_image(form, LETTER_FRAMING)) for c in characters for form in forms(c)]
    return np.array([min(known, key=lambda k: abs(k[1] - x / 255).sum())[0] for x in images])


def test_a_letter_class_holds_both_cases():
    images, _ = generate(["R"], 100, LETTER_FRAMING, seed=0)
    assert 0.3 < (nearest(images, "Rr") == "r").mean() < 0.7


def test_cases_that_are_classes_stay_apart_and_match_their_labels():
    images, labels = generate("Rr", 50, LETTER_FRAMING, seed=0)
    assert (nearest(images, "Rr") == np.array(["R", "r"])[labels]).mean() > 0.85


def test_a_character_without_forms_is_refused():
    with pytest.raises(InputError, match="no forms of 'cat'"):
        generate(["cat"], 1, DIGIT_FRAMING, seed=0)
