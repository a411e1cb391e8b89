"""Reads and validates API graphs."""

from typing import Any

Graph = dict[str, dict[str, Any]]


class Rejected(Exception):
    """Holds the protocol's error type and a message."""


def is_wire(value: Any) -> bool:
    return isinstance(value, list)


def output_nodes(graph: Graph | None, classes: dict[str, type]) -> list[str]:
    """The nodes that a job is run for, if the graph can be run."""
    if graph is None:
        raise Rejected("no_prompt", "The request has no graph.")
    for node_id, node in graph.items():
        if node.get("class_type") not in classes:
            raise Rejected("invalid_prompt", f"Node {node_id} is of an unknown class.")
        inputs = node.get("inputs", {})
        missing = classes[node["class_type"]].INPUT_TYPES().get("required", {}).keys() - inputs.keys()
        if missing or any(is_wire(value) and value[0] not in graph for value in inputs.values()):
            raise Rejected("prompt_outputs_failed_validation", f"Node {node_id} lacks an input.")
    outputs = [key for key, node in graph.items() if getattr(classes[node["class_type"]], "OUTPUT_NODE", False)]
    if not outputs:
        raise Rejected("prompt_no_outputs", "The graph has no output node.")
    return outputs
