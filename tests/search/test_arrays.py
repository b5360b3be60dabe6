import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from afterword.search.postings import Postings
from afterword.search.shard import Entry, Shard, largest

TERMS = [0, 1, 7, 2**32 - 1]


@given(st.lists(st.lists(st.sets(st.sampled_from(TERMS)), min_size=1, max_size=9), max_size=12))
def test_postings_agree_with_plain_sets_however_rows_arrive(batches):
    postings, rows = Postings(), []
    for batch in batches:
        postings.add(len(rows), [np.array(sorted(terms), "<u4").tobytes() for terms in batch])
        rows += batch
    expected = [[at for at, terms in enumerate(rows) if term in terms] for term in TERMS]
    assert [found.tolist() for found in postings.rows(TERMS)] == expected
    counts = postings.count(TERMS, np.array([2]), np.array([6]))[:, 0].tolist()
    assert counts == [sum(2 <= at < 6 for at in each) for each in expected]


def test_largest_finds_the_top_of_a_long_array():
    values = np.random.default_rng(0).permutation(50_000).astype(np.float32) - 20
    assert sorted(values[largest(values, 64)]) == sorted(values)[-64:]


def test_a_grown_shard_still_finds_the_nearest_vector_that_is_allowed():
    vectors = np.random.default_rng(0).integers(-127, 127, (900, 100)).astype(np.int8)
    shard = Shard()
    for n, vector in enumerate(vectors):
        shard.add([Entry(n, n, 0, 0.0, 0, b"", vector.tobytes())])
    assert shard.nearest(vectors[5].astype(np.float32), shard.alive, 1).tolist() == [5]
    shard.remove([5])
    assert 5 not in shard.nearest(vectors[5].astype(np.float32), shard.alive, 10)
