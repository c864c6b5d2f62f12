"""The corpora's parts of the report."""
