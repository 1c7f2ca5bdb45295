"""Finding the tools, launching them, and caching what they make."""
