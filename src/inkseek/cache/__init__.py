"""What is kept to save work: in each process, and between nodes on Redis."""
