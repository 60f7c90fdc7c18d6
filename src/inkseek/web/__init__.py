"""HTTP: the site, the API and the admin as one Flask app, and a fast front that goes before it."""
