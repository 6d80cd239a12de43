"""A differential fuzzer for rules and for the pipeline. `campaign` runs it, and `plan` has its options."""
