"""Train the linked window model on reordered texts, labels and a teacher model."""
