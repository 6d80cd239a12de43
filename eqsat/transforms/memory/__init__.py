"""Memory planning: schedules a plan, reuses dead buffers, hoists allocations and inserts deallocations."""
