def ids(results):
    """The hits' ids as one string, which reads well where each id is a letter."""
    return "".join(hit.id for hit in results.hits)


def found(results):
    return "".join(sorted(hit.id for hit in results.hits))


def marked(results, field="title"):
    return results.hits[0].highlight[field][0].replace("<mark>", "[").replace("</mark>", "]")
