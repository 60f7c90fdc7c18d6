"""Three common ways to build these features on Flask and Redis. See redis_designs.py for their data."""

import json
import os
import uuid

import redis
from flask import Flask, Response, jsonify, request

ARTICLES, WORDS = 1, 2  # Redis databases
BATCHES = {"en": 3, "zh": 4}

app = Flask(__name__)
PAGE = app.jinja_env.from_string("""<!doctype html>
<html lang="{{ article.lang }}"><title>{{ article.title }}</title>
<main><h1>{{ article.title }}</h1>{{ article.html|safe }}</main>
<aside id="recommended"><ul>{% for item in others[:10] %}
<li><a href="/result/{{ item.id }}">{{ item.title }}</a> {{ item.date }} {{ item.views }}</li>
{% endfor %}</ul></aside>
<section id="more">{% for item in others[10:] %}
<article><a href="/result/{{ item.id }}"><img src="{{ item.cover }}" alt="">{{ item.title }}</a>
<p>{{ item.intro }}</p>{{ item.date }} {{ item.views }}</article>
{% endfor %}</section></html>""")


def connect(port: int) -> dict[int, redis.Redis]:
    return {number: redis.Redis("127.0.0.1", port, number) for number in (ARTICLES, WORDS, *BATCHES.values())}


databases = connect(int(os.environ.get("REDIS_PORT", "6379")))


@app.get("/naive/<id>")
def naive(id: str) -> str:
    """Draw random keys until there are ten, then six, in the page's language."""
    articles = databases[ARTICLES]
    article = json.loads(articles.get(id))
    others = []
    for wanted in (10, 6):
        drawn = {}
        while len(drawn) < wanted:
            other = json.loads(articles.get(articles.randomkey()))
            if other["lang"] == article["lang"]:
                drawn[other["id"]] = other
        others += drawn.values()
    return PAGE.render(article=article, others=others)


@app.get("/batch/<id>")
def batch(id: str) -> str:
    """Take one of the language's ready batches of sixteen."""
    article = json.loads(databases[ARTICLES].get(id))
    batches = databases[BATCHES[article["lang"]]]
    return PAGE.render(article=article, others=json.loads(batches.get(batches.randomkey())))


@app.get("/suggest")
def sentinel() -> Response:
    """Add markers before and after the prefix's range in a sorted set, and read between their ranks."""
    words, prefix, unique = databases[WORDS], request.args["q"], uuid.uuid4().hex
    first = f"{prefix[:-1]}{chr(ord(prefix[-1]) - 1)}{{{unique}"
    last = f"{prefix}{{{unique}"
    words.zadd("words", {first: 0, last: 0})

    def read(pipeline: redis.client.Pipeline) -> None:
        start, end = pipeline.zrank("words", first), pipeline.zrank("words", last)
        pipeline.multi()
        pipeline.zrem("words", first, last)
        pipeline.zrange("words", start, min(start + 9, end - 2))

    found = words.transaction(read, "words")[-1]
    return jsonify(suggestions=[word.decode() for word in found if b"{" not in word])
