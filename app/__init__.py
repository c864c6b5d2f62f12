"""The two front ends: the command line and the window. Nothing here is public."""
