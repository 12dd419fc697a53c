"""What the schema cannot say. Each rule takes a subject and yields findings."""
