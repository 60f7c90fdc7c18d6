"""Markdown to safe HTML, with what lists, search and the table of contents need to know about it."""

from inkseek.markup.figures import ImageInfo, Images
from inkseek.markup.headings import Heading
from inkseek.markup.rendering import Rendered, render

__all__ = ["Heading", "ImageInfo", "Images", "Rendered", "render"]
