<?xml version="1.0" encoding="utf-8"?>
<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for part in range(1, parts + 1) %}
<sitemap><loc>{{ links.absolute("/sitemap-%d.xml" % part) }}</loc></sitemap>
{% endfor %}
</sitemapindex>
