"""Where a region's first content comes from."""
