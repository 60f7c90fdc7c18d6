"""The engines. Only these know tantivy's or Elasticsearch's own syntax."""
