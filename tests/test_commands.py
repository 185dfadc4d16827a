import numpy as np
import pytest
from PIL import Image, ImageDraw
from samples import same_weights
from sets import fill_folder, written

import cnn_explorable as cx
from cnn_explorable.cli import main
from cnn_explorable.training.run import Run


def test_train_saves_what_evaluate_scores_and_never_replaces_it(tmp_path, capsys):
    out, curves = tmp_path / "mine.safetensors", tmp_path / "curves.csv"
    data = ["--data", "digits-starter"]
    command = ["train", "digits", "--out", str(out), *data]
    assert main([*command, "--curves", str(curves)]) == 0
    accuracy = cx.load_network(out).evaluate(cx.load_dataset("digits-starter").test).accuracy
    line = f"MNIST sample test: {accuracy:.2%} of 1,000 images"
    assert accuracy > 0.95
    assert line in capsys.readouterr().out
    assert list(np.loadtxt(curves, delimiter=",", skiprows=1)[:, 0]) == [1, 2]
    assert main(["evaluate", str(out), *data]) == 0
    assert line in capsys.readouterr().out
    assert main(command) == 1
    assert "--force" in capsys.readouterr().err


def test_train_and_evaluate_take_a_folder_of_other_classes(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("cnn_explorable.training.recipes.FEWEST_STEPS", 40)
    fill_folder(tmp_path / "mine", {"ell": "L", "七": "T", "cross": "X"}, count=6)
    assert main(["train", "digits", "--data", "mine"]) == 0
    assert "mine test: 100.00% of 3 images" in capsys.readouterr().out
    photo = written("T", 500, "black", "wheat", seed=9)
    assert cx.load_network("digits.safetensors").read(photo).label == "七"

    fill_folder(tmp_path / "fewer", {"ell": "L", "七": "T"}, count=1, side=100)
    assert main(["evaluate", "digits.safetensors", "--data", "fewer"]) == 0
    assert "fewer training: 100.00% of 2 images" in capsys.readouterr().out
    assert main(["evaluate", "digits.safetensors"]) == 1
    assert "--data" in capsys.readouterr().err


@pytest.fixture
def interrupted(tmp_path, monkeypatch):
    """Runs `train` in an empty folder, with a Ctrl-C after so many steps."""
    monkeypatch.chdir(tmp_path)

    def train(steps, *options, advance=Run.advance):
        def until(run, count):
            if run.step >= steps:
                raise KeyboardInterrupt
            advance(run, min(count, steps - run.step))

        monkeypatch.setattr(Run, "advance", until)
        return main(["train", "digits", "--data", "digits-starter", "--epochs", "0.2", *options])

    return train


def test_an_interrupted_run_is_kept_beside_the_file_that_it_would_replace(interrupted, tmp_path):
    cx.pretrained("digits").save("digits.safetensors")
    assert [interrupted(steps, "--force") for steps in (0, 5, 2)] == [130] * 3
    assert same_weights(cx.load_network("digits.safetensors"), cx.pretrained("digits"))
    kept = sorted(tmp_path.glob("digits-unfinished-*"))
    assert [cx.load_network(path).training[-1]["steps"] for path in kept] == [5, 2]


def test_after_an_interrupt_the_same_command_goes_on(interrupted):
    options = ("--checkpoint", "run", "--curves", "curves.csv")
    assert interrupted(5, *options) == 130
    assert cx.load_network("run").training[-1]["steps"] == 5
    assert interrupted(99, *options) == interrupted(99, "--out", "straight") == 0
    assert same_weights(cx.load_network("digits.safetensors"), cx.load_network("straight"))


def test_a_read_only_file_is_refused_before_training(interrupted, tmp_path, capsys):
    (tmp_path / "digits.safetensors").touch(0o444)
    assert interrupted(0, "--force") == 1
    assert "is read-only" in capsys.readouterr().err


def test_read_goes_on_past_a_bad_file_and_then_fails(tmp_path, capsys):
    photo = Image.new("L", (300, 300), 230)
    ImageDraw.Draw(photo).line([(80, 70), (220, 70), (130, 240)], 20, 9)
    photo.save(tmp_path / "seven.jpg")
    assert main(["read", str(tmp_path / "absent.png"), str(tmp_path / "seven.jpg")]) == 1
    out, err = capsys.readouterr()
    assert out.split("\t")[1] == "7"
    assert "absent.png" in err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate nothing.safetensors", "no file"),
        ("evaluate digits --data letters-starter", "not the network's"),
        ("evaluate digits --data absent.csv", "no file, folder or data set"),
        ("train digits --out /no/such/folder/mine", "cannot be written"),
        ("train digits --out x --curves ./x", "--out and --curves both name"),
        ("train digits --out x --checkpoint x --force", "--out and --checkpoint both name"),
        ("train digits --data a.csv --curves a.csv --force", "--curves and --data both name"),
        ("train letters-deep --recipe reference", "no recipe"),
    ],
)
def test_a_mistake_gets_a_message_and_exit_code_1(command, message, capsys):
    assert main(command.split()) == 1
    assert message in capsys.readouterr().err
