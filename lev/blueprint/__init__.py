"""From a YAML file to a checked blueprint, or to findings."""
