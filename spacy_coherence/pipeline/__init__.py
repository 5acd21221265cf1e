"""The spaCy pipeline components and their factories."""
