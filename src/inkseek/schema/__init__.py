"""Field types, how they are inferred, and how a document's values are read by dotted path."""
