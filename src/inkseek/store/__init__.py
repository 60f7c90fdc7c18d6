"""The SQL store, which holds the truth. Indexes and caches are derived from its change log."""

from inkseek.store.database import Store, Transaction
from inkseek.store.follower import Follower

__all__ = ["Follower", "Store", "Transaction"]
