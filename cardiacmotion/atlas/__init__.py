"""Population models on polyaffine parameters (McLeod et al., sections II-B to II-E), and their storage."""
