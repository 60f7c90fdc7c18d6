import threading
from queue import SimpleQueue

import pytest

from inkseek import limits
from inkseek.errors import RateLimited
from inkseek.web.server.thread_pools import SerialPool, ThreadPool
from tests.support import eventually


def test_a_slow_job_does_not_hold_up_those_behind_it():
    lane, release, done = SerialPool("test", 4), threading.Event(), SimpleQueue()
    lane.start("anyone", lambda: release.wait(60) and done.put("slow"))
    for name in ("first", "second"):
        lane.start("anyone", lambda name=name: done.put(name))
    eventually(lambda: lane.overtake_slow_job() or done.qsize() == 2)
    release.set()
    assert [done.get(timeout=60) for _ in range(3)][-1] == "slow"
    lane.start("anyone", lambda: done.put("later"))
    assert done.get(timeout=60) == "later"


def test_one_caller_takes_neither_every_thread_nor_every_place_in_the_queue():
    pool, release, done = ThreadPool("test", 4), threading.Event(), SimpleQueue()
    taken = 3 + limits.WAITING_REQUESTS
    for _ in range(taken):
        pool.start("greedy", lambda: release.wait(60) and done.put("greedy"))
    with pytest.raises(RateLimited):
        pool.start("greedy", print)
    pool.start("other", lambda: done.put("other"))
    assert done.get(timeout=60) == "other"
    release.set()
    assert [done.get(timeout=60) for _ in range(taken)] == ["greedy"] * taken
