// With `--split-input-file`, the output is two modules.
func.func private @f()
// ----- // second case
func.func private @f()
