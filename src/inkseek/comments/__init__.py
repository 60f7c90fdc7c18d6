"""Readers' comments: writing and moderating them, their threads, and the mail about them."""
