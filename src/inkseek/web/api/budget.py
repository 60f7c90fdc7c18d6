"""How much work and how large a reply one request may have. Only a write key has no budget."""

from collections.abc import Iterable
from time import monotonic, thread_time
from typing import Any

from msgspec import Raw

from inkseek import limits
from inkseek.app.work import Work
from inkseek.errors import OverBudget
from inkseek.search.cost import Cost
from inkseek.web.api.replies import encode

ADVICE = {
    "clauses": "Use fewer clauses, phrases or patterns",
    "sorting": "Sort by fewer keys, ask for an earlier page, or narrow the search",
    "aggregations": "Ask for fewer facets or aggregations, or fewer values of each",
    "hits": "Ask for fewer hits, or fewer fields of each",
    "highlights": "Ask for fewer hits, or highlight fewer fields",
}


class Budget:
    def __init__(self, *, applies: bool) -> None:
        self.applies = applies
        self._started, self._started_by_the_clock = thread_time(), monotonic()

    def check_cost(self, cost: Cost) -> None:
        """Refuse unless this fits beside the time that the request has taken so far."""
        passed = (monotonic() - self._started_by_the_clock) * 1000
        if not self.applies or passed + cost.milliseconds <= limits.REQUEST_MILLISECONDS:
            return  # its own time is no more than that, and takes a system call to read
        spent = (thread_time() - self._started) * 1000
        if spent + cost.milliseconds > limits.REQUEST_MILLISECONDS:
            advice = ADVICE[cost.largest_part] if cost.milliseconds > spent else "Send less at once"
            raise OverBudget(
                f"Without a write key, a request may take at most {limits.REQUEST_MILLISECONDS} ms of work, "
                f"and this one could take {spent + cost.milliseconds:,.0f}. {advice}."
            )

    def check_reply(self, size: int) -> None:
        if self.applies and size > limits.REPLY_BYTES:
            raise OverBudget(
                f"Without a write key, a reply may have at most {limits.REPLY_BYTES // limits.MB} MB. "
                f"{ADVICE['hits']}."
            )

    def batch(self, parts: Iterable[Work[Any]]) -> Work[list[Raw]]:
        """Several searches as one piece of work, which stops early if the estimate proves too low."""
        works, total = [], Cost()
        for work in parts:
            works.append(work)
            if self.applies:
                self.check_cost(total := total.plus(work.estimate()))

        def run() -> list[Raw]:
            replies: list[Raw] = []
            size = 0
            for work in works:
                self.check_cost(Cost())
                replies.append(Raw(encode(work.run())))
                self.check_reply(size := size + len(replies[-1]))
            return replies

        return Work(lambda: total, run)
