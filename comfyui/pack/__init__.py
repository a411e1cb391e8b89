"""The pack's Python. Only `host` imports ComfyUI."""
