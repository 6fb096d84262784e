"""What compiled expressions call: values, axes, look-ups and memos."""
