"""When that changed: twins trained on the novels of different years."""
