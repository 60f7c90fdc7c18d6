"""Wires the back ends together. The web layer, the command line and Python programs all start here."""

from inkseek.app.inkseek import Inkseek

__all__ = ["Inkseek"]
