"""A stand-in for ComfyUI: its protocol, its way of loading packs and a small executor, with no models."""
