"""Loading compiled programs into this process, and calling them with arrays."""
