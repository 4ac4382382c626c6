"""Tables in; figures, widgets and sentences out."""
