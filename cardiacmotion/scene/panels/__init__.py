"""The modules' panels. Presenters hold state, checks and messages, and import no Qt; views only wire widgets."""
