"""Tools that compare cost models and rule orders on one program."""
