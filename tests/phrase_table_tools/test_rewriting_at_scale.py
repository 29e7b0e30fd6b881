"""Tables of many blocks: sorting, merging, and several workers."""

import random
from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtconn import MtconnError
from phrase_table_tools import phrase_table, rewrite_table
from phrase_table_tools.sorting import merge
from tests.support import dask_cluster, lines, write

sorted_lines = st.lists(st.binary(max_size=1), max_size=12).map(sorted)


def in_blocks(items, size):
    return [[], *(items[at : at + size] for at in range(0, len(items), size)), []]


def large_table(entries=9000):
    """Sorted, and with long lines, so that few entries fill a dozen blocks."""
    rows = [
        f"{number // 3:05} since ||| {target} ||| 0.5 0.5 0.{number % 7 + 1} 0.5 ||| 1-0 ||| ||| {'feature 1 ' * 15}"
        for number, target in zip(range(entries), ["car", "depuis", "puisque"] * entries, strict=False)
    ]
    return sorted(rows)


@given(sorted_lines, sorted_lines, st.integers(1, 4), st.integers(1, 4))
def test_merging_keeps_the_order(own, added, own_size, added_size):
    merged = list(merge(in_blocks(own, own_size), in_blocks(added, added_size)))
    assert list(chain.from_iterable(merged)) == sorted(own + added)


@pytest.mark.parametrize("method", ["reweight", "paper"])
def test_the_order_of_a_table_does_not_matter(tiny, method):
    table = large_table(1800)
    rewrite_table(write("in", table), "expected", model=tiny, method=method)
    assert len(lines("expected")) > len(table)
    # Each block of the second order is sorted in itself.
    lines_per_block = 2**17 // len(table[0] + "\n")
    for order in (random.Random(1).sample(table, len(table)), table[-lines_per_block:] + table[:-lines_per_block]):
        rewrite_table(write("in", order), "out", model=tiny, method=method)
        assert lines("out") == lines("expected")


@pytest.mark.parametrize(
    ("line", "jobs"), [("no separator", 1), ("since ||| car ||| 1", 1), ("since ||| car ||| 1", 2)]
)
def test_a_fault_in_a_late_block_is_named(tiny, line, jobs):
    with pytest.raises(MtconnError, match="in, line 1501: "):
        rewrite_table(write("in", [*large_table(1500), line]), "out", model=tiny, jobs=jobs)


def test_two_jobs_give_the_same_bytes(tiny):
    write("in", large_table(3000))
    summaries = [rewrite_table("in", f"{jobs}.gz", model=tiny, jobs=jobs) for jobs in (1, 2)]
    assert Path("1.gz").read_bytes() == Path("2.gz").read_bytes()
    assert summaries[0] == summaries[1]


def test_a_dask_cluster_gives_the_same_bytes_though_a_worker_is_killed(tiny, monkeypatch):
    rewrite_table(write("in", large_table(15000)), "alone.gz", model=tiny)

    def kill_a_worker_after_the_first(blocks, *_):
        for block in blocks:
            yield block
            workers[0].kill()

    with dask_cluster() as (address, workers):
        monkeypatch.setattr(phrase_table, "progress", kill_a_worker_after_the_first)
        rewrite_table("in", "cluster.gz", model=tiny, scheduler=address)
        assert [worker.poll() is None for worker in workers] == [False, True]
    assert Path("cluster.gz").read_bytes() == Path("alone.gz").read_bytes()
