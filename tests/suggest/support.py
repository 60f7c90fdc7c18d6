from inkseek.schema.definition import CollectionSettings, Definition

WORDS = Definition(
    "words",
    "words",
    "build",
    {"text": "text", "weight": "long", "kind": "keyword", "shelf": "long"},
    CollectionSettings(suggest=("text",), weight="weight"),
)


def texts(source, typed, **options):
    return [each.text for each in source.suggest(typed, **options)]


def marked(source, typed, **options):
    """The highlights, with brackets for the tags."""
    found = source.suggest(typed, **options)
    return [each.highlight.replace("<mark>", "[").replace("</mark>", "]") for each in found]
