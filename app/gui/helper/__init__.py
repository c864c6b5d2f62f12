"""What the window has other processes do. They hand back plain data only.

The window imports these modules just to name their functions, so each imports the engine late.
"""
