from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from quillprint.runtime.arrays import compute_offsets, find_split_points


@given(st.lists(st.integers(0, 30)), st.integers(1, 8), st.integers(0, 20))
def test_only_long_rows_are_split(lengths, size, max_length):
    offsets = compute_offsets(lengths)
    long_rows = [(start, end) for start, end in pairwise(offsets) if end - start > max_length]
    expected = [point for start, end in long_rows for point in range(start + size, end, size)]
    assert find_split_points(offsets, size, max_length).tolist() == expected
