import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import cnn_explorable as cx
from cnn_explorable.data.collection import MAX_DRAWINGS, REMOVALS_KEPT, Collection, checked_name
from cnn_explorable.data.collection_file import MAX_BYTES, CollectionFile, decode, encode

SAMPLE = (Path(__file__).parents[1] / "saved_files/format_1/drawings.json").read_bytes()
PEAK = cx.Drawing([[(100, 900), (500, 100), (900, 900)]])
DOTTED = cx.Drawing([[(200, 800), (500, 200)], [(640, 640)]])
DASH = cx.Drawing([[(0, 500), (1000, 500)]])
HELD = Collection({"山": (PEAK, DOTTED), "<b>=1+1</b>": ()}, (("dash", (DASH,)),))


def dot(number):
    return cx.Drawing([[divmod(number, 1000)]])


def sample_with(**fields):
    return json.dumps(json.loads(SAMPLE) | fields).encode()


def one_drawing(strokes):
    return sample_with(classes=[{"name": "a", "drawings": [strokes]}])


def test_format_1_is_read_and_written_as_the_committed_sample():
    assert decode(SAMPLE, "sample") == HELD
    assert encode(HELD).rstrip() == SAMPLE.rstrip()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_has_saved_reads_the_same(encoding):
    text = json.dumps(json.loads(SAMPLE), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    assert decode(text.encode(encoding), "sample") == HELD


BAD = {
    "empty": (b"", "cut short"),
    "cut": (SAMPLE[:-30], "cut short"),
    "picture": (b"\x89PNG\r\n\x1a\n\xff", "not a Collector’s"),
    "notebook": (b'{"cells": [], "nbformat": 4}', "not a Collector’s"),
    "list": (b"[]", "not a Collector’s"),
    "deep": (b"[" * 100_000, "damaged"),
    "newer": (sample_with(format_version=2, classes=None), "version 2.*Upgrade"),
    "nan": (one_drawing([[[0, float("nan")]]]), "NaN"),
    "outside": (one_drawing([[[0, 1e308]]]), "from 0 to 1000"),
    "blank": (one_drawing([]), "at least one stroke"),
    "many": (sample_with(classes=[{"name": "a", "drawings": [0] * 1001}]), "1,000 drawings"),
    "large": (SAMPLE + b" " * MAX_BYTES, "over 5 MB"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_bad_file_is_named_and_never_overwritten(tmp_path, kind):
    (content, words), path = BAD[kind], tmp_path / "mine.json"
    opened_before = CollectionFile(path, HELD)
    path.write_bytes(content)
    with pytest.raises(cx.InputError, match=f"mine.json.*{words}"):
        CollectionFile(path, HELD)
    with pytest.raises(cx.InputError, match=words):
        opened_before.change(lambda held: held.adding("new"))
    assert path.read_bytes() == content
    assert opened_before.collection == HELD


def test_a_mangled_file_is_read_or_refused():
    rng, read = np.random.default_rng(0), 0
    words = ["null", "true", '"x"', "{}", "[]", "[[]]", "-1", "1e999", "0.5", '"\\ud800"']

    def mangled(value):
        if rng.random() < 0.04:
            return json.loads(rng.choice(words))
        if isinstance(value, dict):
            return {key: mangled(each) for key, each in value.items() if rng.random() > 0.02}
        return list(map(mangled, value)) if isinstance(value, list) else value

    for _ in range(1000):
        with suppress(cx.InputError):
            collection = decode(json.dumps(mangled(json.loads(SAMPLE))).encode(), "x")
            read += 1
            assert decode(encode(collection), "x") == collection
    assert 50 < read < 950


def test_writers_that_share_a_file_lose_nothing(tmp_path):
    def write(first):
        file = CollectionFile(tmp_path / "new folder" / "shared.json", Collection())
        for number in range(first, first + 8):
            file.change(lambda held, number=number: held.adding("dots", dot(number)))
        return file

    with ThreadPoolExecutor(3) as pool:
        files = list(pool.map(write, [0, 8, 16]))
    assert set(files[0].read().classes["dots"]) == set(map(dot, range(24)))


def test_a_write_that_fails_leaves_the_file_whole(tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "mine.json").write_bytes(SAMPLE)
    file = CollectionFile(path, Collection())
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(cx.InputError, match="No space left"):
        file.change(lambda held: held.adding("new"))
    assert (path.read_bytes(), file.collection) == (SAMPLE, HELD)


def test_a_deleted_file_is_written_again_in_full(tmp_path):
    (path := tmp_path / "mine.json").write_bytes(SAMPLE)
    file = CollectionFile(path, Collection())
    path.unlink()
    file.change(lambda held: held.adding("new"))
    assert decode(path.read_bytes(), "x").classes == HELD.classes | {"new": ()}


def test_removals_come_back_last_first_and_follow_a_new_name():
    held = HELD.removing("山", PEAK).renaming("山", "hill").removing("hill")
    assert list(held.classes) == ["<b>=1+1</b>"]
    assert held.restoring().classes["hill"] == (DOTTED,)
    assert held.restoring().restoring().restoring().drawn == {
        "hill": (DOTTED, PEAK),
        "dash": (DASH,),
    }
    for _ in range(REMOVALS_KEPT):
        held = held.adding("a").removing("a")
    assert held.removed == (("a", ()),) * REMOVALS_KEPT


def test_a_merge_never_doubles_a_drawing_even_under_an_old_name():
    renamed = HELD.renaming("山", "hill")
    assert renamed.merging(HELD) == renamed
    merged = HELD.merging(Collection({"山": (DASH, PEAK), "dot": (dot(1),)}))
    assert merged.drawn == {"山": (PEAK, DOTTED, DASH), "dot": (dot(1),)}


def test_what_could_not_be_undone_or_read_back_is_refused():
    with pytest.raises(cx.InputError, match="already"):
        HELD.renaming("山", "<b>=1+1</b>")
    with pytest.raises(cx.InputError, match="at most 1,000 drawings"):
        HELD.adding("dots", *map(dot, range(MAX_DRAWINGS - 1)))


def test_names_are_tidied_and_otherwise_kept():
    assert checked_name("  cafe\u0301\n au  lait ") == "caf\u00e9 au lait"
    for name in ("قمر", "👩\u200d🚀", "$x^2$", "=A1", "a,b"):
        assert checked_name(name) == name
    for name in (" ", "x" * 61, "a\0", "\ud800", 7):
        with pytest.raises(cx.InputError, match="name"):
            checked_name(name)
