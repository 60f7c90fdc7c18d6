"""Follows the change log, and keeps the search and suggest indexes up with it."""
