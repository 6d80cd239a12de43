"""Equality saturation on tensors, guided by extraction under the cost model."""
