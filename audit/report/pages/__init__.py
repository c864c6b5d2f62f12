"""The report's pages. Each function yields the blocks of one."""
