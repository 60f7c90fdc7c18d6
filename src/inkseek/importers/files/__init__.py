"""Reading a source's files: safely, and the way static site generators write them."""
