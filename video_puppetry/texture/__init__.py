"""Giving keyed motion a performer's detail (Pullen and Bregler 2002)."""
