"""The site's articles: writing them, their addresses, and what readers may see of them."""
