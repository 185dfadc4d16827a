import numpy as np
from pointing import marks, middle, texts, words
from samples import DIGITS, TINY, scrambled

import cnn_explorable as cx
from cnn_explorable.pictures.colours import ORANGE
from cnn_explorable.pictures.marks import Box
from cnn_explorable.widgets.mistakes.editor_picture import pixel_tiles
from cnn_explorable.widgets.mistakes.matrix_picture import GALLERY

NETWORK = cx.pretrained("digits")
DATA = cx.load_dataset("digits-starter")
MARKUP = ["<b>cat</b>", *DIGITS[1:]]


def test_a_mistake_goes_to_the_explorer_and_can_be_edited_and_restored():
    explorer = cx.Explorer(scrambled(TINY))
    drawn, mistakes = explorer.reading, cx.Mistakes(explorer)
    assert explorer.reading is drawn
    row = mistakes.confusions.rows()[1]
    mistakes.on_click(1, middle(GALLERY.tile(1)))
    original = DATA.validation.images[row] / 255
    np.testing.assert_allclose(explorer.reading.image, original, atol=1e-6)
    assert f"{DATA.title}, validation image {row}," in explorer.state.caption

    pixels = pixel_tiles(cx.pretrained("digits"))
    start, end = ((pixels.x + column * pixels.cell, pixels.y + pixels.cell) for column in (1, 20))
    mistakes.on_drag(0, start, end)
    expected = original.copy()
    expected[:2, :21] = 1
    np.testing.assert_allclose(explorer.reading.image, expected, atol=1e-6)
    mistakes._editor.undo()
    np.testing.assert_allclose(explorer.reading.image, original, atol=1e-6)


def test_enter_reaches_every_error_across_the_pages():
    mistakes = cx.Mistakes(scrambled(TINY), data=DATA.test[:45])
    rows, sent = mistakes.confusions.rows().tolist(), []
    for _ in rows:
        sent.append(int(mistakes.state.caption.split()[2].rstrip(",")))
        mistakes.on_key(1, "Enter")
    assert sent == rows
    assert len(rows) > GALLERY.count


def test_the_quiz_keeps_both_scores():
    mistakes = cx.Mistakes(NETWORK)
    mistakes.view = "quiz"
    asked = DATA.validation[mistakes._quiz.quiz.rows]
    for label in [*asked.labels, 0]:
        mistakes.guess(DIGITS[label])
    assert f"You 10, network {NETWORK.evaluate(asked).right.sum()}, after 10" in mistakes.summary()
    mistakes.more()
    assert "after 0 of 10" in mistakes.summary()


def test_the_chart_names_each_class_with_its_accuracy_and_its_misses():
    examples = cx.Examples(DATA.test.images[:40], DATA.test.labels[:40], MARKUP)
    network = scrambled(TINY, MARKUP)
    mistakes = cx.Mistakes(network, data=examples)
    mistakes.view = "classes"
    right = network.predict(examples.images[examples.labels == 0]).argmax(axis=1) == 0
    assert f"{MARKUP[0]} {right.mean():.1%} {(~right).sum()}" in words(mistakes)


def test_classes_that_are_words_are_written_out_and_orange_always_means_wrong():
    names = [
        "T-shirt",
        "Trouser",
        "Pullover",
        "Dress",
        "Coat",
        "Sandal",
        "Shirt",
        "Sneaker",
        "Bag",
        "Ankle-boot",
    ]
    examples = cx.Examples(DATA.test.images[:200], DATA.test.labels[:200], names)
    mistakes = cx.Mistakes(scrambled(TINY, names), data=examples)
    said = texts(mistakes)
    assert {f"{name} · {n}" for n, name in enumerate(names, 1)} | set(names) <= set(said)
    assert not [text for text in said if text.endswith("…") and len(text) < 12]

    mistakes.view = "quiz"
    quiz = mistakes._quiz.quiz
    for label in examples.labels[quiz.rows]:
        mistakes.guess(names[label])
    orange = [box for box in marks(mistakes.pictures()[1], Box) if box.colour == ORANGE]
    assert len(orange) == 10 - quiz.scores[1] > 5
