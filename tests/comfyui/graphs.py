"""API graphs for the stand-in host."""

from typing import Any

Graph = dict[str, dict[str, Any]]

CLIP = ["model", 1]


def node(class_type: str, **inputs: Any) -> dict[str, Any]:
    return {"class_type": class_type, "inputs": inputs}


def manager(text: str | list, **inputs: Any) -> dict[str, Any]:
    """The pack's classic node, to use as a `positive` or a `negative`."""
    return node("PromptManager", text=text, clip=CLIP, **inputs)


def text_to_image(
    positive: str | list | dict,
    negative: str | list | dict = "",
    seed: int = 1,
    batch: int = 1,
    prefix: str = "ComfyUI",
) -> Graph:
    """The usual graph. A prompt is a text or a wire for the core encoder, or else a whole encoder node."""

    def encoder(prompt: str | list | dict) -> dict[str, Any]:
        return prompt if isinstance(prompt, dict) else node("CLIPTextEncode", text=prompt, clip=CLIP)

    return {
        "model": node("CheckpointLoaderSimple", ckpt_name="base.safetensors"),
        "positive": encoder(positive),
        "negative": encoder(negative),
        "latent": node("EmptyLatentImage", width=32, height=24, batch_size=batch),
        "sampler": node(
            "KSampler",
            model=["model", 0],
            seed=seed,
            steps=20,
            cfg=4.5,
            sampler_name="euler",
            scheduler="normal",
            positive=["positive", 0],
            negative=["negative", 0],
            latent_image=["latent", 0],
            denoise=1.0,
        ),
        "decode": node("VAEDecode", samples=["sampler", 0], vae=["model", 2]),
        "save": node("SaveImage", images=["decode", 0], filename_prefix=prefix),
    }


def before_saving(graph: Graph, class_type: str, **inputs: Any) -> Graph:
    """Puts a node such as `Gate` or `Fail` in front of the saver."""
    save = graph["save"]["inputs"]
    return graph | {
        "detour": node(class_type, value=save["images"], **inputs),
        "save": node("SaveImage", **save | {"images": ["detour", 0]}),
    }
