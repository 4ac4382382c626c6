"""All that is particular to one study: its design, runs, controls, sentences and figures."""
