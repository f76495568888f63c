"""The command lines of `probe` and `audit`."""

# They use its flags and it lists them, which works only if it starts to load first.
import onehead.cli  # noqa: F401
