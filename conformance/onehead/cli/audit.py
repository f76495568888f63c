"""onehead audit"""

import click

audit = click.Command("audit")
