import numpy as np
import pytest
from book import run_chapter


@pytest.fixture(scope="module")
def chapter():
    return run_chapter("01")


def test_the_margin_fades_in_red_and_the_ink_in_blue(chapter):
    photo = chapter.photo.astype(int)
    paper, margin, ink = photo[0, 30], photo[0, 5], photo[chapter.grid.photo_pixel]
    assert paper[2] < min(paper[:2])
    assert abs(margin - paper)[0] < 30 < abs(margin - paper)[1:].min()
    assert abs(ink - paper).argmin() == 2
    assert np.allclose(chapter.brightness, chapter.pillows, atol=0.51)


def test_the_five_is_mostly_paper_and_is_the_networks_input(chapter):
    assert chapter.five.size == 784
    assert np.median(chapter.five) == 0
    assert chapter.five.max() == 255
    assert np.allclose(chapter.image, chapter.reading.image)
    assert chapter.reading.label == "5"


def test_light_is_misread_unless_read_prepares_it(chapter):
    assert chapter.accuracy(chapter.images) > 0.98
    assert chapter.accuracy(1 - chapter.images) < 0.5
    assert chapter.digits.read(1 - chapter.page).label == "5"


def test_mnist_digits_fit_a_box_of_20_and_are_centred_by_mass(chapter):
    assert max(np.ptp(np.argwhere(image), axis=0).max() + 1 for image in chapter.images) == 20
    assert np.array_equal(chapter.centred(chapter.page), chapter.image)
    assert chapter.accuracy([chapter.shrunk(page) for page in chapter.pages]) < 0.7
    assert chapter.accuracy([chapter.centred(page) for page in chapter.pages]) > 0.98


def test_the_answers(chapter):
    assert np.arange(784).reshape(28, 28)[10:12, 12].tolist() == [292, 320]
    assert chapter.accuracy(chapter.images / 2) > chapter.accuracy(chapter.images) - 0.02
    assert chapter.accuracy(chapter.images.transpose(0, 2, 1)) < 0.5
