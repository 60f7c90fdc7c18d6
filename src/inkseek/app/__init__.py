"""Wires the back ends together. The web layer, the command line and Python programs all start here."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from inkseek.app.inkseek import Inkseek
else:

    def __getattr__(name):
        """Late, so that a command can tune the garbage collector with `heap` before it imports the rest."""
        if name != "Inkseek":
            raise AttributeError(name)
        from inkseek.app.inkseek import Inkseek

        return Inkseek


__all__ = ["Inkseek"]
