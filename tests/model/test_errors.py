import pickle

import pytest

import lev


@pytest.mark.parametrize("source", ["function render(", "function render(ctx) error('boom') end"])
def test_an_error_can_cross_to_another_process(source):
    with pytest.raises(lev.LevError) as caught:
        lev.RegionScript.compile("notes.lua", source).run_render({})
    again = pickle.loads(pickle.dumps(caught.value))
    assert (type(again), str(again), vars(again)) == (caught.type, str(caught.value), vars(caught.value))
