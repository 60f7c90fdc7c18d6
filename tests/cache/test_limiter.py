import pytest

from inkseek.app import Inkseek
from inkseek.errors import RateLimited
from tests.support import eventually, free_port


def is_allowed(app, who="198.51.100.7", name="login", seconds=600):
    try:
        app.limiter.check(name, who, 3, seconds)
    except RateLimited as refusal:
        assert "Try again in" in str(refusal)
        return False
    return True


def test_each_caller_has_a_limit_of_its_own_until_it_is_reset(app):
    assert [is_allowed(app) for _ in range(5)] == [True, True, True, False, False]
    assert is_allowed(app, who="198.51.100.8")
    assert is_allowed(app, name="search")
    app.limiter.reset("login", "198.51.100.7")
    assert is_allowed(app)


def test_a_refused_caller_is_let_in_again_however_often_it_tries(app):
    eventually(lambda: not all(is_allowed(app, seconds=1) for _ in range(4)))
    eventually(lambda: is_allowed(app, seconds=1))


@pytest.mark.services
def test_nodes_share_their_limits_on_redis(app, settings):
    with Inkseek(settings) as other:
        assert [is_allowed(node) for node in (app, other, app, other)] == [True, True, True, False]


def test_limits_hold_while_redis_is_down(make_settings):
    with Inkseek(make_settings("embedded", redis_url=f"redis://127.0.0.1:{free_port()}")) as app:
        assert [is_allowed(app) for _ in range(4)] == [True, True, True, False]
