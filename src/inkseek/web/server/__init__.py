"""The HTTP server. It shields Flask from slow clients, and answers cached pages and the API without it."""
