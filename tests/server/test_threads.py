import threading
from queue import SimpleQueue

from inkseek.web.server.thread_pools import Lane
from tests.support import eventually


def test_a_slow_job_does_not_hold_up_those_behind_it():
    lane, release, done = Lane("test", 4), threading.Event(), SimpleQueue()
    lane.start("anyone", lambda: release.wait(60) and done.put("slow"))
    for name in ("first", "second"):
        lane.start("anyone", lambda name=name: done.put(name))
    eventually(lambda: lane.overtake_slow_job() or done.qsize() == 2)
    release.set()
    assert [done.get(timeout=60) for _ in range(3)][-1] == "slow"
    lane.start("anyone", lambda: done.put("later"))
    assert done.get(timeout=60) == "later"
