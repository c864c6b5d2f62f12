"""The corpora's figures."""
