"""A Parquet table: a column of images, as Hugging Face has it, or a column for each pixel."""

import json
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from cnn_explorable.data.examples import check_size
from cnn_explorable.data.own.columns import (
    NoLabels,
    find_columns,
    is_label_title,
    is_row_number,
    labels_in,
)
from cnn_explorable.data.own.raw import Raw
from cnn_explorable.data.reading import Location, opened
from cnn_explorable.errors import InputError

_MAX_BYTES = 2_000_000_000


def read_parquet(path: Location) -> Raw:
    with opened(path) as file:
        try:
            parquet = pq.ParquetFile(file)
            about = parquet.metadata
            groups = [about.row_group(number) for number in range(about.num_row_groups)]
            values = sum(g.column(n).num_values for g in groups for n in range(g.num_columns))
            check_size(path.name, about.num_rows, values)
            if sum(group.total_byte_size for group in groups) > _MAX_BYTES:
                raise InputError(f"{path.name} holds over {_MAX_BYTES // 10**9} GB. Give a part.")
            return _raw(path.name, parquet.read(use_threads=False))
        except InputError:
            raise
        except (pa.ArrowException, OSError, ValueError, TypeError, LookupError) as error:
            raise InputError(f"{path.name} is cut short or corrupt. Copy it again.") from error


def _raw(name: str, table: pa.Table) -> Raw:
    header = table.column_names
    pictures, places = _pictures(name, table)
    if len(places) == 1:
        labels = table[places[0]].to_pylist()
    else:
        chosen = table.select(places)
        labels = labels_in(name, chosen.column_names, _as_text(chosen), list(range(len(places))))
    if labels and all(label == -1 for label in labels):
        raise NoLabels(f"The labels of {name} are hidden. Give the training images.")
    about = json.loads((table.schema.metadata or {}).get(b"huggingface", "{}"))
    names = about.get("info", {}).get("features", {}).get(header[places[0]], {}).get("names")
    return Raw(name.rsplit(".", 1)[0], pictures, labels, names=names)


def _pictures(name: str, table: pa.Table) -> tuple[Any, list[int]]:
    """With the places of the columns that may hold the label."""
    header = table.column_names
    nested = [pa.types.is_nested(kind) or "binary" in str(kind) for kind in table.schema.types]
    if not any(nested):
        pixels, places, either_end = find_columns(name, header, _as_text(table[:300]))
        if either_end:
            raise InputError(f'Which column of {name} is the label? Call that one "label".')
        return np.stack([table[place].to_numpy() for place in pixels], axis=1), places
    # One-hot labels are nested too.
    own = min(np.flatnonzero(nested).tolist(), key=lambda place: is_label_title(header[place]))
    pictures = [each["bytes"] if isinstance(each, dict) else each for each in _values(table[own])]
    others = [p for p, title in enumerate(header) if p != own and not is_row_number(title)]
    return pictures, [place for place in others if is_label_title(header[place])] or others


def _as_text(table: pa.Table) -> list[list[str]]:
    columns = (map(str, column.to_pylist()) for column in table.columns)
    return [list(row) for row in zip(*columns, strict=True)]


def _values(column: pa.ChunkedArray) -> Any:
    """Flat lists of numbers come as arrays, which is far quicker."""
    kind = getattr(column.type, "value_type", None)
    is_flat = kind is not None and pa.types.is_primitive(kind)
    return column.to_numpy() if is_flat else column.to_pylist()
