from tagboard.cli import main

main(prog_name="tagboard")
