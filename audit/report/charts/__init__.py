"""The figures. Each function draws one on a canvas."""
