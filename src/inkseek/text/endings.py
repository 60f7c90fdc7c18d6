"""The stems that an unfinished English word may turn out to have. `runni` is no beginning of `run`."""

from functools import lru_cache

from inkseek.text.tokens import stem_afresh

# What the stemmer takes off or rewrites.
_SUFFIXES = """
ies ied eed edly ingly ings ations ational ators izations izers izing ized izes alism alities ally alize
fulness fully ousness ously iveness ively ivities ibilities abilities ably ibly lessly ently encies ancies
ences ances ements ments ents ants ables ibles icates icated icating icities ically atives isms ities ates
ated ating ately ions ional ionally ers ered ering ives ics als nesses
"""
_TAILS = sorted(
    {
        suffix[start:]
        for whole in _SUFFIXES.split()
        for suffix in (whole, whole.removesuffix("s"))
        for start in range(len(suffix))
    }
    | {"", "e", "y"}
)


@lru_cache(1000)  # a query asks once for each of its fields
def other_stems(beginning: str) -> list[str]:
    """Of the words that begin so, the stems that do not."""
    stems = {stem_afresh(beginning + tail) for tail in _TAILS}
    return sorted(each for each in stems if not each.startswith(beginning))
