"""Using a widget as its page would, and reading its pictures."""

from cnn_explorable.pictures.marks import Text
from cnn_explorable.widgets.core.parts import with_parts
from cnn_explorable.widgets.core.view import View


def draw(widget, strokes):
    points = [[[round(1000 * x), round(1000 * y)] for x, y in stroke] for stroke in strokes]
    widget.pad.paper.set_state({"page": {"strokes": points, "sample": False}})


def middle(rect):
    return rect.x + rect.width / 2, rect.y + rect.height / 2


def middle_of(tiles, *index):
    return middle(tiles.rect(index, index))


def marks(picture, kind):
    return [mark for panel in picture.panels for mark in panel.marks if isinstance(mark, kind)]


def texts(widget):
    return [text.text for picture in widget.pictures() for text in marks(picture, Text)]


def words(widget):
    return " ".join(text.text for view in widget._views for text in marks(view.picture, Text))


def tick(widget):
    pointer = widget._timer.pointer
    pointer.screen = {"width": pointer.screen.get("width", 0) + 1}


def on_screen(widget, room, dark=False):
    """Have the page report a card with that much room in it."""
    for part in with_parts(widget):
        if isinstance(part, View):
            part.pointer.screen = {"width": room, "room": room, "dark": dark}
