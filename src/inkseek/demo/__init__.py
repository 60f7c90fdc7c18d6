"""A sample site and a sample collection."""
