"""Tables in, estimates with intervals out."""
