"""What `spacy train` needs beside the models."""
