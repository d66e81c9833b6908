#!/usr/bin/env python3
"""The `roteiro` command under the name that Django developers expect."""

from config.cli import main

if __name__ == "__main__":
    main()
