"""The pipeline components: the only code that writes to a Doc."""
