from contextlib import closing

import psutil
import pytest

from inkseek import limits
from inkseek.errors import TooLarge
from inkseek.markup.batches import FEWEST_SHARED, Renderers, render_each

BODIES = [(f"# 第{n}篇\n\n```python\nx = {n}\n```", "", "zh") for n in range(FEWEST_SHARED + 3)]


@pytest.fixture
def helpers():
    """Lists the children that this test has started. An earlier one may have left a typesetter."""
    earlier = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - earlier


@pytest.mark.parametrize("count", [0, 1, 3])
def test_shared_bodies_come_back_in_order_and_the_helpers_end(count, helpers):
    with closing(Renderers(count)) as renderers:
        for _ in range(2):
            assert renderers.render_each(BODIES) == render_each(BODIES)
        assert len(helpers()) == count
    assert not helpers()


def test_a_few_bodies_start_no_process(helpers):
    with closing(Renderers(1)) as renderers:
        assert renderers.render_each(BODIES[:3]) == render_each(BODIES[:3])
        assert not helpers()


def test_a_refused_body_keeps_its_place():
    too_deep = (">" * limits.HTML_DEPTH, "", "")
    with closing(Renderers(1)) as renderers:
        first, second, *rest = renderers.render_each([too_deep, too_deep, *BODIES])
    assert isinstance(first, TooLarge)
    assert (type(second), str(second)) == (TooLarge, str(first))
    assert rest == render_each(BODIES)


def test_the_work_of_a_helper_that_died_is_done_all_the_same(helpers):
    with closing(Renderers(1)) as renderers:
        renderers.render_each(BODIES)
        [helper] = helpers()
        helper.kill()
        for _ in range(2):
            assert renderers.render_each(BODIES) == render_each(BODIES)
