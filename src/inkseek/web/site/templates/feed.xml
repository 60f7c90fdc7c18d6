<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="{{ lang }}">
<title>{% if term %}{{ term }} · {% endif %}{{ site.title(lang) }}</title>
{% if site.description(lang) %}
<subtitle>{{ site.description(lang) }}</subtitle>
{% endif %}
<id>{{ links.absolute(url) }}</id>
<link rel="self" href="{{ links.absolute(url) }}"/>
<link rel="alternate" type="text/html" href="{{ links.absolute(home) }}"/>
<updated>{{ (articles|map("last_change")|max).isoformat(timespec="seconds") if articles else "1970-01-01T00:00:00+00:00" }}</updated>
<author><name>{{ site.title(lang) }}</name></author>
{% for article in articles %}
<entry xml:lang="{{ article.lang }}">
<title>{{ article.title }}</title>
<id>{{ article.feed_id or links.absolute(urls.article_url(article.id)) }}</id>
<link rel="alternate" type="text/html" href="{{ links.absolute(article.url) }}"/>
  {% if article.link %}
<link rel="related" href="{{ links.absolute(article.link) }}"/>
  {% endif %}
<published>{{ article.publish_at.isoformat(timespec="seconds") }}</published>
<updated>{{ (article|last_change).isoformat(timespec="seconds") }}</updated>
  {% if article.author %}
<author><name>{{ article.author }}</name></author>
  {% endif %}
  {% for name in (article.categories + article.tags)|unique %}
<category term="{{ name }}"/>
  {% endfor %}
<summary>{{ article.intro }}</summary>
  {% if article.html %}
<content type="html">{{ links.portable_body(article.html, article.url) }}</content>
  {% endif %}
</entry>
{% endfor %}
</feed>
