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
    "categories": "text",
    "series": "text",
}

# An article's document has these too. They can be returned, but not searched.
ARTICLE_UNINDEXED = (
    "views",
    "link",
    "translation_of",
    "pinned",
    "revised_at",
    "canonical",
    "noindex",
    "feed_id",
)

ARTICLE_SETTINGS = CollectionSettings(public=True, suggest=("title",))
