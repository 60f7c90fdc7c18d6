"""Filters that narrow a search's hits and total, and leave its aggregations alone."""

from collections.abc import Sequence

from msgspec.structs import replace

from inkseek.search.engine import Found, IndexSearcher, Plan
from inkseek.search.query import Query, narrowed


def search_post_filtered(index: IndexSearcher, plan: Plan, filters: Sequence[Query]) -> Found:
    if not filters:
        return index.search(plan)
    found = index.search(replace(plan, query=narrowed(plan.query, filters), aggregations={}))
    if plan.aggregations:
        found.aggregations = index.search(
            Plan(plan.query, size=0, aggregations=plan.aggregations)
        ).aggregations
    return found
