"""One exam to one result: the pipeline, corrections, comparisons and storage."""
