<?xml version="1.0" encoding="utf-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% set base = links.absolute("/")[:-1]|e %}
{% for url in homes %}
<url><loc>{{ base }}{{ url }}</loc></url>
{% endfor %}
{% for url, day in pages %}
<url><loc>{{ base }}{{ url }}</loc><lastmod>{{ day }}</lastmod></url>
{% endfor %}
</urlset>
