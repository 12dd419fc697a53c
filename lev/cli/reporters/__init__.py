"""Results are values; these turn them into output."""
