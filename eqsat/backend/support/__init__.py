"""The native routines that compiled programs call. They are generated from Python, so users need no C compiler."""
