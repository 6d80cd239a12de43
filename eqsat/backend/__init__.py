"""Translation of a finished memref program to LLVM IR, object code and shared libraries."""
