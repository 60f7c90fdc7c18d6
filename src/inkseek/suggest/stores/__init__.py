"""Where an index keeps its bytes. Nothing here knows what they mean."""
