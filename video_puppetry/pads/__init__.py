"""Performing a character by blending its poses (Mapes et al. 2011, the Geppetto system)."""
