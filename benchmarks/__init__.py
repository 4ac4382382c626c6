"""Speed, beside peers, in one run and with nothing taken from the result store."""
