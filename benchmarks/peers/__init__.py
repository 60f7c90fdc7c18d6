"""The systems and designs that Inkseek is measured against."""
