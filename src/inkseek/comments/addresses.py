"""Where an article's comments are, beyond its own page."""

PREFIX = "/_inkseek/comments/"
MAIL_PREFIX = "/_inkseek/replies/"


def comments_url(id: str) -> str:
    return PREFIX + id


def comment_url(id: str, number: int) -> str:
    """It leads to whichever page the comment is on by then."""
    return f"{comments_url(id)}?show={number}"


def mail_url(token: str, action: str) -> str:
    return f"{MAIL_PREFIX}{token}/{action}"
