"""HTTP: the site, the API and the admin as one Flask app, and the server that runs it."""
