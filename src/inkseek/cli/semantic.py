"""What `load` and `import` share for search by meaning."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from inkseek.app import Inkseek
    from inkseek.semantic.client import Progress

semantic_option = click.option(
    "--semantic/--no-semantic", default=None, help="Whether it is also searched by meaning."
)


def wait_for_vectors(app: "Inkseek", name: str) -> None:
    from tqdm import tqdm

    if not app.collections.get(name).settings.semantic:
        return
    with tqdm(desc="Embedding", unit=" documents", leave=False, disable=None) as bar:

        def show(progress: "Progress") -> None:
            bar.total = progress.total
            bar.update(progress.done - bar.n)

        app.collection(name).wait_for_vectors(show)
    click.echo(f"{name} can be searched by meaning.", err=True)
