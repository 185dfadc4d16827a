import sys
from types import SimpleNamespace

import pytest

import cnn_explorable as cx
from cnn_explorable import cli


@pytest.fixture
def served(monkeypatch):
    calls = []
    page = SimpleNamespace(serve=lambda *given, **options: calls.append((*given, options)))
    monkeypatch.setitem(sys.modules, "cnn_explorable.hosting.page", page)
    return calls


def test_by_default_it_serves_the_letters_to_this_machine_only(served):
    assert cli.main(["app"]) == 0
    ((code, *settings),) = served
    assert "cx.Explorer(cx.pretrained('letters'))" in code
    assert settings == ["127.0.0.1", 8866, {"open_browser": True}]


@pytest.mark.parametrize("name", ["Zoë's {net}.safetensors", "mine.onnx"])
def test_a_file_is_found_from_the_pages_own_folder_whatever_its_name(name, tmp_path, monkeypatch):
    def serve(code, *_, **__):
        monkeypatch.chdir(tmp_path.parent)
        exec(code, {})

    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "cnn_explorable.hosting.page", SimpleNamespace(serve=serve))
    monkeypatch.setattr(cx, "Explorer", (shown := []).append)
    cx.Network([cx.Flatten(), cx.Dense(2)], ["cat", "dog"]).save(name)
    assert cli.main(["app", name]) == 0
    assert shown[0].classes == ("cat", "dog")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [(["digit"], "one of digits, letters"), ([__file__], "damaged"), (["--port=99999"], "65535")],
)
def test_bad_arguments_are_refused_before_anything_is_served(served, capsys, arguments, words):
    assert cli.main(["app", *arguments]) == 1
    assert words in capsys.readouterr().err
    assert served == []


def test_without_the_extra_it_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "voila", None)
    assert cli.main(["app"]) == 1
    assert 'pip install ".[app]"' in capsys.readouterr().err
