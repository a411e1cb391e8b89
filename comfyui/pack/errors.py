"""What the pack raises."""


class PromptariumError(Exception):
    """A failure whose message is for the user. It may name paths, so it is no answer to a request."""


class RefusedError(PromptariumError):
    """The server answered with an error."""
