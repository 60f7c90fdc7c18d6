import os
import signal
import subprocess
import sys

import psutil
import pytest

from inkseek.collections.names import check_name
from inkseek.errors import BadInput
from inkseek.processes import Child, ChildDied
from tests.support import eventually


@pytest.fixture
def child():
    child = Child()
    yield child
    child.stop()


def test_calls_are_answered_in_order_by_one_process_whatever_they_print(child):
    calls = [(os.getpid,), (print, "noise"), (bytes, 5_000_000), (os.getpid,)]
    first, _, large, last = [each.result() for each in [child.submit(*call) for call in calls]]
    assert first == last != os.getpid()
    assert large == bytes(5_000_000)


def test_a_refusal_comes_back_and_the_child_goes_on(child):
    with pytest.raises(BadInput):
        child.submit(check_name, "no such/name").result()
    assert child.submit(abs, -1).result() == 1


@pytest.mark.parametrize("call", [(signal.raise_signal, signal.SIGTERM), (divmod, 1, 0)], ids=["kill", "bug"])
def test_a_death_fails_every_call_then_and_later(child, call):
    for future in (child.submit(*call), child.submit(abs, -1)):
        assert isinstance(future.exception(), ChildDied)
    assert isinstance(child.submit(abs, -1).exception(), ChildDied)


def test_a_busy_child_ends_when_its_parent_is_killed():
    script = """if True:
        import os, time
        from inkseek.processes import Child
        child = Child()
        pid = child.submit(os.getpid).result()
        busy = child.submit(time.sleep, 600)
        print(pid, flush=True)
        busy.result()"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        orphan = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    eventually(lambda: not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE, 20)
