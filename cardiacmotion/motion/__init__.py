"""The dense field, and its fit to tracks and to images."""
