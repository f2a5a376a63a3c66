from finswap.cli import app

app(prog_name="finswap")
