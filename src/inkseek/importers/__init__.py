"""Moving in and out. Each of `sources` yields `Post` records, and `pipeline` does the rest for all alike."""
