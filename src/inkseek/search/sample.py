"""How large a collection's documents and fields are, judged from a few of them. Estimates of cost need it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from time import monotonic
from typing import TYPE_CHECKING

from msgspec import Struct

from inkseek.schema.definition import Definition
from inkseek.schema.paths import Scalar, covers, flatten
from inkseek.search.columns import SHUFFLE
from inkseek.search.engine import IndexSearcher, Order, Plan
from inkseek.search.query import EVERYTHING

if TYPE_CHECKING:
    from inkseek.search.cost import Cost

SAMPLED = 48  # documents
RECOUNT_SECONDS = 1
RESAMPLE_SECONDS = 600
MOST_PATTERNS_MATCHED = 20  # matching more of them against every field would be slow itself


class Sample(Struct, frozen=True):
    documents: int  # in the whole collection
    sizes: list[float]  # of the sampled documents in KB, the largest first
    field_sizes: dict[str, float]  # KB in an average document
    varied: frozenset[str]  # the fields whose texts seldom repeat, such as a title
    taken_at: float
    costs: dict[int, "Cost"] = {}  # of plain typed searches, by their number of words

    def largest(self, count: int) -> float:
        """The mean size of the collection's `count` largest documents, since a caller may pick just those."""
        top = self.sizes[: 1 + count * len(self.sizes) // max(self.documents, 1)]
        return sum(top) / len(top) if top else 0

    def share(self, patterns: Sequence[str] | None) -> float:
        """How much of a document lies in the fields that the patterns name."""
        if patterns is None or "*" in patterns or len(patterns) > MOST_PATTERNS_MATCHED:
            return 1
        named = sum(size for path, size in self.field_sizes.items() if covers(patterns, path))
        return named and named / sum(self.field_sizes.values())


class Samples:
    """A sample of each collection, taken again when the collection has grown or shrunk by a tenth."""

    def __init__(self) -> None:
        self._by_name: dict[str, tuple[Sample, object, float]] = {}  # with what it is of, and when counted

    def of(self, definition: Definition, index: IndexSearcher) -> Sample:
        name, subject, now = definition.name, (definition.uid, definition.settings.hidden), monotonic()
        sample, sampled, counted_at = self._by_name.get(name, (None, "", 0))
        if sample and sampled == subject and now - counted_at < RECOUNT_SECONDS:
            return sample
        if (
            not sample
            or sampled != subject
            or now - sample.taken_at > RESAMPLE_SECONDS
            or abs(index.count([EVERYTHING])[0] - sample.documents) > sample.documents / 10
        ):
            sample = _take(index, definition.settings.hidden)
        self._by_name[name] = sample, subject, now
        return sample


def _take(index: IndexSearcher, hidden: Sequence[str]) -> Sample:
    """A hidden field is fetched with its document, so it adds to that size. Nothing else may tell of it."""
    found = index.search(Plan(EVERYTHING, size=SAMPLED, order=[Order(SHUFFLE)]))
    sizes, field_sizes = [], defaultdict[str, float](float)
    texts = defaultdict[str, Counter[Scalar]](Counter)
    for match in found.matches:
        sizes.append(0.0)
        for path, values in flatten(match.source).items():
            size = (len(path) + len(str(values).encode())) / 1000
            sizes[-1] += size
            if covers(hidden, path):
                continue
            field_sizes[path] += size / len(found.matches)
            texts[path].update(value for value in values if isinstance(value, str))
    varied = frozenset(path for path, counts in texts.items() if 2 * len(counts) > counts.total())
    return Sample(found.total, sorted(sizes, reverse=True), dict(field_sizes), varied, monotonic())
