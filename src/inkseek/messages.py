"""Text for users that is marked for translation where it is written, and translated where it is shown."""

from collections.abc import Callable
from typing import Any, Self


class Message(str):
    """An English sentence that remembers its template: `Message("{name} is empty.", name=name)`.

    The API and the commands use it as the string that it is. The admin looks the template up in its
    catalogue. A value may itself be a message, or an error that was raised with one.
    """

    template: str
    values: dict[str, object]

    def __new__(cls, template: str, /, **values: object) -> Self:
        message = super().__new__(cls, template.format(**values))
        message.template, message.values = template, values
        return message

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, Any]]:
        # Errors are pickled on their way back from a child process.
        return (self.template,), self.values


def message_of(error: Exception) -> str:
    """An error's text, which is still a `Message` if it was raised with one."""
    return error.args[0] if len(error.args) == 1 and isinstance(error.args[0], Message) else str(error)


def translate(text: object, gettext: Callable[[str], str]) -> str:
    """A message, or an error's message, in the language of `gettext`. Unmarked text stays as it is."""
    if isinstance(text, Exception):
        text = message_of(text)
    if not isinstance(text, Message):
        return str(text)
    values = {
        name: translate(value, gettext) if isinstance(value, Message | Exception) else value
        for name, value in text.values.items()
    }
    return gettext(text.template).format(**values)
