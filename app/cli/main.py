import typer
from app.cli.train import train
cli = typer.Typer(pretty_exceptions_enable=False)
cli.command()(train)
@cli.command()
def x(): ...
cli()
