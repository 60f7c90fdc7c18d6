"""The site's own collection, whose fields are fixed."""

from inkseek.schema.definition import CollectionSettings, FieldType

ARTICLE_FIELDS: dict[str, FieldType] = {
    "title": "text",
    "subtitle": "text",
    "summary": "text",
    "body": "text",
    "author": "text",
    "tags": "text",
    "lang": "keyword",
    "status": "keyword",
    "path": "keyword",
    "url": "keyword",
    "cover": "keyword",
    "kind": "keyword",
    "publish_at": "date",
}

ARTICLE_SETTINGS = CollectionSettings(public=True, suggest=("title",))
