"""Any question about endings, from probes to estimates, figures and a methods paragraph. It knows no subject."""
