"""Takes any source's posts into the site, in two passes.

The first reads them into a temporary file and keeps a `PostStub` for each, so that ids and addresses can
be settled with all in view. The second rewrites their links, stores their files and saves them in batches.
"""
