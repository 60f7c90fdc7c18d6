"""Collections of JSON documents: their definitions, their documents, and loading them from files."""
