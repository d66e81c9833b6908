"""A whole channel in one folder, which is installed only by tests. Copy it to start a new one."""
