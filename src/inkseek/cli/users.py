"""`inkseek user`: who may log in to the admin."""

import sys
from typing import TYPE_CHECKING

import click

from inkseek.accounts.roles import ROLES, Role
from inkseek.cli.options import with_app

if TYPE_CHECKING:
    from inkseek.app import Inkseek

password_option = click.option(
    "--password", help="Asked for, or read from standard input, when left out. Safer so."
)


@click.group()
def user() -> None:
    """Manage who may log in to /admin."""


@user.command()
@click.argument("name", required=False)
@password_option
@click.option("--role", type=click.Choice(ROLES), default="owner", show_default=True)
@with_app
def add(app: "Inkseek", name: str | None, password: str | None, role: Role) -> None:
    """Add a user."""
    added = app.users.add(name or _ask("User name"), password or _ask("Password", secret=True), role)
    click.echo(f"Added the {role} {added.name}, who can now log in at /admin.", err=True)


@user.command("list")
@click.option("--roles", is_flag=True, help="Print each user's role too.")
@with_app
def list_(app: "Inkseek", roles: bool) -> None:
    """Print the users' names."""
    for each in app.users.all():
        click.echo(f"{each.name}\t{each.role}" if roles else each.name)


@user.command("role")
@click.argument("name")
@click.argument("role", type=click.Choice(ROLES))
@with_app
def set_role(app: "Inkseek", name: str, role: Role) -> None:
    """Change a user's role. Only an owner keeps their keys."""
    app.users.set_role(name, role)
    click.echo(f"{name} is now an {role}.", err=True)


@user.command()
@click.argument("name")
@password_option
@with_app
def reset(app: "Inkseek", name: str, password: str | None) -> None:
    """Set a new password, turn off two-step login, and end the user's logins."""
    name = app.users.get(name).name
    app.users.set_password(name, password or _ask("New password", secret=True))
    app.users.disable_totp(name)
    click.echo(f"{name} has a new password, and two-step login is off.", err=True)


@user.command()
@click.argument("name")
@with_app
def remove(app: "Inkseek", name: str) -> None:
    """Remove a user and end their keys. Their articles stay."""
    app.users.remove(name)
    click.echo(f"Removed {name}.", err=True)


def _ask(question: str, *, secret: bool = False) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(click.prompt(question, hide_input=secret, confirmation_prompt=secret, err=True))
