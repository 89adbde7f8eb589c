"""The doll, and the results of a search."""
