"""Each study's views and dialogs, and in its `helper` what the helper process does for them."""
