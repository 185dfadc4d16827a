import gzip

import numpy as np
import pytest
from sets import by_label, everything

import cnn_explorable as cx
from cnn_explorable.data.own import table

DIGITS = cx.load_dataset("digits-starter").test[:20]
HEADER = ["label", *(f"pixel{number}" for number in range(784))]
ROWS = np.column_stack([DIGITS.labels, DIGITS.images.reshape(20, -1)]).astype(str).tolist()
SHARES = [[row[0], *(f"{int(cell) / 255:.4f}" for cell in row[1:])] for row in ROWS]


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def numbered(rows):
    return [[str(number), *row] for number, row in enumerate(rows)]


KAGGLE = text([HEADER, *ROWS])
FORMS = {
    "Kaggle's": KAGGLE,
    "no header": text(ROWS),
    "gzipped": gzip.compress(KAGGLE.encode()),
    "semicolons, mark, CRLF": text(ROWS, ";", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": text([HEADER, *ROWS], "\t", "\r\n").encode("utf-16"),
    "old Mac": text([HEADER, *ROWS], end="\r").rstrip(),
    "title": ("Chiffres écrits, 2ème" + "," * 783 + "\n" + "," * 784 + "\n" + KAGGLE).encode(
        "cp1252"
    ),
    "sep line, no header": "sep=;\n" + text(ROWS, ";"),
    "empty rows and a footer": text(ROWS, end="\n" + "," * 784 + "\n\n") + "Made by Ann\n",
    "empty columns": text([["", *row, "", ""] for row in ROWS]),
    "quoted": text([[f'"{cell}"' for cell in row] for row in [HEADER, *ROWS]]),
    "spaced": text([HEADER, *ROWS], ", "),
    "savetxt": text([[f"{int(cell):.18e}" for cell in row] for row in ROWS], " "),
    "decimal commas": text([HEADER, *SHARES], ";").replace(".", ","),
    "label last": text([[*row[1:], row[0]] for row in [HEADER, *ROWS]]),
    "label last, no header": text([[*row[1:], row[0]] for row in ROWS]),
    "sorted columns": text(np.array([HEADER, *ROWS])[:, np.argsort(HEADER)]),
    "wide digits": text([[chr(0xFF10 + int(ROWS[0][0])), *ROWS[0][1:]], *ROWS[1:]]),
    "pandas": text([["", *map(str, range(785))], *numbered(ROWS)]),
    "an id": text([["id", *HEADER], *numbered(ROWS)]),
    "two files joined": text([HEADER, *ROWS[:9], HEADER, *ROWS[9:]]),
}


@pytest.fixture
def load(tmp_path):
    def load(content):
        path = tmp_path / "mine.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return cx.load_dataset(path)

    return load


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_images(form, load):
    assert by_label(everything(load(FORMS[form]))) == by_label(DIGITS)


@pytest.mark.parametrize("separator", ",;")
def test_labels_stay_text(separator, load):
    names = ["<b>", "=1+1", 'a,"b";c', "٣", "七", "1,5", "#"]
    rows = [['"' + name.replace('"', '""') + '"', *ROWS[0][1:]] for name in names]
    assert sorted(load(text(rows, separator)).train.classes) == sorted(names)


def changed(column, *cells):
    row = [*ROWS[2][:column], *cells, *ROWS[2][column + 1 :]]
    return text([HEADER, *ROWS[:2], row, *ROWS[3:]])


BAD = {
    "unlabelled": (text(row[1:] for row in [HEADER, *ROWS]), "no label, like Kaggle's test.csv"),
    "bare and unlabelled": (text(row[1:] for row in ROWS), "no label, like"),
    "empty": ("", "is empty"),
    "header only": (text([HEADER]), "no images"),
    "cut short": (KAGGLE[:-900], r"Line 21 of mine.csv has \d+ columns in place of 785"),
    "extra cell": (changed(5, "0", "0"), "Line 4 .* 786 columns"),
    "gap": (changed(5, ""), "Line 4 .* '' in column 6"),
    "NaN": (changed(5, "NaN"), "Line 4 .* 'NaN' in column 6"),
    "too bright": (changed(5, "256"), "Line 4 .* '256'"),
    "no label": (changed(0, ""), "Line 4 .* no label"),
    "label NA": (changed(0, "#N/A"), "Line 4 .* '#N/A' among numbers"),
    "total": (text([*SHARES, ["Total", *SHARES[0][1:]]]), "Line 21 .* not an image"),
    "line break": (text([['"a\nb"', *ROWS[0][1:]], *ROWS]), "Line 2 .* line break"),
    "not UTF-8": (text([["é", *ROWS[0][1:]]]).encode("cp1252"), "CSV UTF-8"),
    "not square": (text(numbered(ROWS)), "786 columns"),
    "two names": (text([["a", "b", *HEADER[1:]], *numbered(ROWS)]), "Which column .* a, b"),
    "row numbers": (text(numbered([["0"] * 16] * 400)), "differs in every row"),
    "one vast line": ("0," * table.MAX_LINE, "Line 1 .* over 1,000,000"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_fault_is_named_with_its_line(case, load):
    content, message = BAD[case]
    with pytest.raises(cx.InputError, match=message):
        load(content)


def test_a_file_over_the_limit_is_not_read(load, monkeypatch):
    monkeypatch.setattr(table, "MAX_BYTES", len(KAGGLE) - 1)
    with pytest.raises(cx.InputError, match="Give a part"):
        load(KAGGLE)
