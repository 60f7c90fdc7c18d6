"""Pictures and other files, kept in SQL under addresses made from their content."""

from inkseek.media.files import MediaFile, NewFile, thumbnail_url
from inkseek.media.library import Media

__all__ = ["Media", "MediaFile", "NewFile", "thumbnail_url"]
