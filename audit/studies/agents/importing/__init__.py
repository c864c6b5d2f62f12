"""Reading the files in which agents log their episodes."""
