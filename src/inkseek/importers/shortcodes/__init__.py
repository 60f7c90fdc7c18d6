"""Shortcodes, tag plugins and Liquid tags become Markdown.

A source splits a body into text and tags by its own syntax, and brings rules for its built-in tags.
`expansion` pairs the tags and lays the results out; `shapes` has the rules for everybody's custom ones.
"""
