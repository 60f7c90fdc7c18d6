"""The server, and the front on its event loop: it guards Flask, and answers what is ready without it."""
