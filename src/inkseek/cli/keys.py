"""`inkseek key`: who may use the API."""

from typing import TYPE_CHECKING, Literal

import click

from inkseek.cli.options import with_app

if TYPE_CHECKING:
    from inkseek.app import Inkseek


@click.group()
def key() -> None:
    """Manage API keys."""


@key.command()
@click.option(
    "--scope", type=click.Choice(["read", "write"]), required=True, help="A write key can read too."
)
@click.option("--collection", metavar="NAME", help="The only collection that the key opens.")
@click.option(
    "--filter", "filters", metavar="FIELD:VALUE", multiple=True, help="A read key sees only such documents."
)
@click.option("--where", metavar="EXPRESSION", default="", help="The same, with ranges, OR and NOT.")
@click.option("--expires-in", type=int, metavar="SECONDS", help="How long the key works.")
@click.option(
    "--signs/--no-signs",
    default=None,
    help="Whether it signs secured keys. A read key does by default.",
)
@click.option("--label", default="", help="A note of what the key is for.")
@click.option("--user", metavar="NAME", help="The user whose key it is. It ends when they are removed.")
@with_app
def create(
    app: "Inkseek",
    scope: Literal["read", "write"],
    collection: str | None,
    filters: tuple[str, ...],
    where: str,
    expires_in: int | None,
    signs: bool | None,
    label: str,
    user: str | None,
) -> None:
    """Print a new key. It cannot be shown again."""
    click.echo(
        app.keys.create(
            scope, collection, filters, label, where=where, expires_in=expires_in, signs=signs, maker=user
        )
    )


@key.command("list")
@with_app
def list_(app: "Inkseek") -> None:
    """Print each key's id, scope, collection, filters, date, label, user and expiry."""
    for each in app.keys.all():
        filters = " ".join([*each.filters, *each.expression.split()])
        expiry = f"{each.expires_at:%Y-%m-%dT%H:%M:%SZ}" if each.expires_at else "-"
        columns = (each.collection or "*", filters, f"{each.created_at:%Y-%m-%d}", each.label)
        click.echo("\t".join((each.id, each.scope, *columns, each.maker or "-", expiry)))


@key.command()
@click.argument("id")
@with_app
def revoke(app: "Inkseek", id: str) -> None:
    """Revoke a key, given whole or by its id."""
    app.keys.revoke(id)
    click.echo("The key is revoked.", err=True)
