"""The four views of the main window, and their parts."""
