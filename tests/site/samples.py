"""Made-up films, few enough to count by eye."""

FIELDS = ("id", "title", "year", "genres", "votes", "summary")
FILMS = [
    dict(zip(FIELDS, film, strict=True))
    for film in [
        ("1", "The Quiet Harbour", 1951, ["Drama"], 70, "A ferry misses its last crossing."),
        ("2", "Harbour Lights", 1964, ["Drama", "Romance"], 90, "Two keepers share one lighthouse."),
        ("3", "Salt & <Pepper>", 1978, ["Comedy"], 40, "A kitchen goes to war."),
        ("4", "Moon Harvest", 1985, ["Science Fiction"], 80, "Wheat is sown in a crater."),
        (
            "5",
            "Paper Boats",
            1999,
            ["Comedy", "Drama"],
            60,
            "Rain falls. " * 20 + "They reach the harbour at last.",
        ),
        ("6", "远山的灯", 2010, ["剧情片"], 50, "一个邮差走过四季。"),
        ("a/7", "Hard Frost", 2021, ["Thriller"], 30, "An orchard waits for dawn."),
    ]
]
