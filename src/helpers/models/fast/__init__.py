"""Speed tricks, and every call into the private parts of torch."""
