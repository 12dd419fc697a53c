from lev.host.aside import Aside


def count_then_fail(limit):
    yield from range(limit)
    raise SystemExit(1)


def test_items_come_from_another_process():
    assert list(Aside(range, 3)) == [0, 1, 2]


def test_a_failure_only_ends_the_items_early():
    assert list(Aside(count_then_fail, 2)) == [0, 1]
