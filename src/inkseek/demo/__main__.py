"""Fills a data folder with the samples, by the same doors as anyone's blog and table."""

import sys
from pathlib import Path

from inkseek.app import Inkseek
from inkseek.articles.site import MenuItem
from inkseek.collections.files import FileOptions, read_file
from inkseek.importers.options import ImportOptions
from inkseek.importers.run import run_import
from inkseek.settings import Settings

SAMPLES = Path(__file__).parent
MENU = (
    MenuItem("Constellations", "/_inkseek/collections/constellations", "en"),
    MenuItem("About", "/about/", "en"),
    MenuItem("星座", "/_inkseek/collections/constellations?hl=zh", "zh"),
    MenuItem("关于", "/zh/about/", "zh"),
)


def fill(settings: Settings) -> None:
    with Inkseek(settings) as app:
        run_import(app, str(SAMPLES / "site"), ImportOptions())
        app.site.update(menu=MENU)
        app.collection("constellations").load(
            read_file(SAMPLES / "constellations.csv", FileOptions(), {}),
            options={"public": True, "suggest": ["name", "chinese", "figure"], "weight": "square_degrees"},
            mode="replace",
        )
        app.indexer.catch_up()


if __name__ == "__main__":
    fill(Settings(data=Path(sys.argv[1])))
