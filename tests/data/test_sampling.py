import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cnn_explorable.data.sampling import sample_rows


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.integers(1, 400), min_size=1, max_size=8), st.integers(8, 500), st.booleans())
def test_every_class_is_there_in_proportion_however_the_set_is_ordered(sizes, count, in_turns):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    if in_turns:
        labels = labels[np.argsort(np.concatenate([np.arange(n) for n in sizes]), kind="stable")]
    rows = sample_rows(labels, count)
    assert len(set(rows)) == len(rows) == min(count, len(labels))
    found, fair = np.bincount(labels[rows]), np.array(sizes) * len(rows) / len(labels)
    assert len(found) == len(sizes)
    assert found.min() >= 1
    assert (fair - len(sizes) <= found).all()
    assert (found <= fair + 1).all()
