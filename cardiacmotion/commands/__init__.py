"""One call for each command: inputs in, and an object with `save` out."""
