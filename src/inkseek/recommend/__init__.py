"""What to read next: articles drawn at random, related ones and popular ones."""
