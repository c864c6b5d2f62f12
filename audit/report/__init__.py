"""Figures, tables and sentences, as the window shows them and the PDF prints them."""
